import { throwIfAborted } from "@treelease/resource-contract";
import { PoolFullError } from "../errors.js";
import { finishDeadJobs } from "../roots/jobs.js";
import type { AdmissionOptions, PoolSpace, Reservation, ReservationStatus } from "../types.js";
import { findProblems, refuseIf } from "../volume/health.js";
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
        await this.#assertRoom(bytes);
        return this.#ledger.add(purpose, bytes, roots);
      }),
    );
  }

  /** A root takes no lock and no record: from its first byte the kernel's limits bound it. */
  async admitRoot(reservation: Reservation | undefined, options: AdmissionOptions): Promise<void> {
    if (!reservation) return this.#admit(EMPTY_ROOT_BYTES, options, () => this.#assertRoom(EMPTY_ROOT_BYTES));
    this.#ledger.assertHeld(reservation);
    refuseIf((await findProblems(this.#volume))[0]);
  }

  /** Before a refusal, deleted roots get one bounded chance to give their space back. */
  async #admit<T>(neededBytes: number, options: AdmissionOptions, attempt: () => Promise<T>): Promise<T> {
    const { removable, waitMs, signal } = options;
    for (let hasWaited = waitMs === 0 || neededBytes > this.#volume.settings.ceilingBytes; ; hasWaited = true) {
      throwIfAborted(signal);
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof PoolFullError)) throw error;
        if (hasWaited) throw new PoolFullError(error.space, neededBytes, await removable?.().catch(() => []));
      }
      await finishDeadJobs(this.#volume);
      await reclaimSpace(this.#volume, () => this.measure(), { neededBytes, timeoutMs: waitMs, signal });
    }
  }

  async #assertRoom(neededBytes: number): Promise<void> {
    const space = await this.#look();
    if (space.balanceBytes < neededBytes) throw new PoolFullError(space, neededBytes);
  }

  /** Callers share a measurement, but only one that begins after they ask. */
  #look(): Promise<PoolSpace> {
    this.#nextLook ??= this.#lastLook.then(async () => {
      this.#nextLook = undefined;
      const [[problem], reservations] = await Promise.all([
        findProblems(this.#volume),
        this.#ledger.list({ prune: true }),
      ]);
      refuseIf(problem);
      await fillBallast(this.#volume.path);
      return this.measure(reservations);
    });
    this.#lastLook = this.#nextLook.catch(() => {});
    return this.#nextLook;
  }
}
