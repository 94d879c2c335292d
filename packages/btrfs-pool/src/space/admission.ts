import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { PoolFullError } from "../errors.js";
import type { AdmissionOptions, PoolProblem, PoolSpace, Reservation, ReservationStatus } from "../types.js";
import { findQuotaProblem } from "../volume/health.js";
import type { Volume } from "../volume/volume.js";
import { fillBallast } from "./ballast.js";
import type { Ledger, TiedRoot } from "./ledger.js";
import { measureSpace } from "./measure.js";
import { reclaimSpace } from "./reclaim.js";

/** Generous for a new root: its top node, and the nodes that its first writes copy. */
const EMPTY_ROOT_BYTES = 256 * 1024;

/** Decides what the pool can take on. Its cost grows with the reservations, never with the roots. */
export class Admission {
  readonly #volume: Volume;
  readonly #ledger: Ledger;
  #nextLook: Promise<PoolSpace> | undefined;
  #lastLook: Promise<unknown> = Promise.resolve();

  constructor(volume: Volume, ledger: Ledger) {
    this.#volume = volume;
    this.#ledger = ledger;
  }

  async measure(reservations?: ReservationStatus[]): Promise<PoolSpace> {
    const counted = reservations ?? (await this.#ledger.list());
    return measureSpace(
      this.#volume,
      counted.reduce((total, { outstandingBytes }) => total + outstandingBytes, 0),
    );
  }

  reserve(purpose: string, bytes: number, roots: TiedRoot[], options: AdmissionOptions): Promise<Reservation> {
    return this.#admit(bytes, options, () =>
      this.#ledger.withAdmission(options.signal, async () => {
        await this.#ledger.removeLapsed();
        const space = await this.#look();
        return space.balanceBytes < bytes ? space : this.#ledger.add(purpose, bytes, roots);
      }),
    ) as Promise<Reservation>;
  }

  /** A root takes no lock and no record: from its first byte the kernel's limits bound it. */
  async admitRoot(reservation: Reservation | undefined, options: AdmissionOptions): Promise<void> {
    if (reservation) {
      this.#ledger.assertHeld(reservation);
      return refuseIf(await findQuotaProblem(this.#volume));
    }
    await this.#admit(EMPTY_ROOT_BYTES, options, async () => {
      const space = await this.#look();
      return space.balanceBytes < EMPTY_ROOT_BYTES ? space : undefined;
    });
  }

  /** `attempt` answers with the space that it found when that was too little. */
  async #admit(
    neededBytes: number,
    { removable, waitMs, signal }: AdmissionOptions,
    attempt: () => Promise<PoolSpace | Reservation | undefined>,
  ): Promise<Reservation | undefined> {
    for (let hasWaited = waitMs === 0 || neededBytes > this.#volume.settings.ceilingBytes; ; hasWaited = true) {
      throwIfAborted(signal);
      const outcome = await attempt();
      if (!outcome || "release" in outcome) return outcome;
      if (hasWaited) throw new PoolFullError(outcome, neededBytes, await removable?.().catch(() => []));
      await reclaimSpace(this.#volume, () => this.measure(), { neededBytes, timeoutMs: waitMs, signal });
    }
  }

  /** Callers share a measurement, but only one that begins after they ask. */
  #look(): Promise<PoolSpace> {
    this.#nextLook ??= this.#lastLook.then(async () => {
      this.#nextLook = undefined;
      const [problem, space] = await Promise.all([
        findQuotaProblem(this.#volume),
        fillBallast(this.#volume.path).then(() => this.measure()),
      ]);
      refuseIf(problem);
      return space;
    });
    this.#lastLook = this.#nextLook.catch(() => {});
    return this.#nextLook;
  }
}

export function refuseIf(problem: PoolProblem | undefined): void {
  if (!problem) return;
  throw new TreeleaseError("resource_unavailable", problem.message, { hint: problem.hint, reason: "pool_unlimited" });
}
