import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import {
  acquireLock,
  currentBootId,
  findUsers,
  type HeldLock,
  identifySelf,
  isProcessIdentity,
  livenessOf,
  mapConcurrently,
  type ProcessIdentity,
  RecordStore,
  randomId,
  tryLock,
  unlessMissing,
  withLock,
} from "@treelease/system";
import { invalid } from "../errors.js";
import { subvolumeGroup } from "../kernel/groups.js";
import type { Reservation, ReservationStatus } from "../types.js";
import type { Volume } from "../volume/volume.js";

/** A root that a reservation pays for, and what it held when that began. */
export interface TiedRoot {
  path: string;
  id: number;
  baselineBytes: number;
}

interface ReservationRecord {
  purpose: string;
  bytes: number;
  holder: ProcessIdentity;
  roots: TiedRoot[];
}

/**
 * The reservations of every process. One lasts while its holder lives, and after that for as long as any process
 * uses one of its roots: a killed holder's child may still be writing.
 */
export class Ledger {
  readonly #volume: Volume;
  readonly #store: RecordStore<ReservationRecord>;
  readonly #held = new Map<string, { record: ReservationRecord; lock: HeldLock; writing: Promise<unknown> }>();
  #forgotten = 0;

  constructor(volume: Volume, stateDir: string) {
    this.#volume = volume;
    const dir = join(stateDir, "pool", volume.settings.uuid);
    this.#store = new RecordStore({ dir, formatVersion: 1, parse: parseReservation });
  }

  /** Excludes other admissions between a measurement and the record that depends on it. */
  withAdmission<T>(signal: AbortSignal | undefined, admit: () => Promise<T>): Promise<T> {
    return withLock(join(this.#store.dir, "admission.lock"), { signal, what: "admission to the pool" }, admit);
  }

  async add(purpose: string, bytes: number, roots: TiedRoot[]): Promise<Reservation> {
    const id = randomId();
    const record = { purpose, bytes, holder: await identifySelf(), roots };
    // The lock comes first, so that a record without one always means a dead holder.
    const lock = await acquireLock(this.#lockPath(id));
    this.#held.set(id, { record, lock, writing: Promise.resolve() });
    await this.#store.write(id, record).catch(async (error) => {
      await this.#release(id);
      throw error;
    });
    return { id, bytes, release: () => this.#release(id) };
  }

  assertHeld({ id }: Reservation): void {
    this.#entryOf(id);
  }

  async tie({ id }: Reservation, root: TiedRoot): Promise<void> {
    const entry = this.#entryOf(id);
    entry.record.roots.push(root);
    // No writer outlives a power cut, so this need not either.
    const writing = entry.writing.then(() => this.#store.write(id, entry.record, { durable: false }));
    entry.writing = writing.catch(() => {});
    await writing;
  }

  /**
   * The reservations that still count; with `prune`, the others are forgotten. A damaged record whose holder lives
   * throws, as its size is unknown. One whose holder does not is what a power cut leaves.
   */
  async list({ prune = false } = {}): Promise<ReservationStatus[]> {
    const { records, damaged } = await this.#store.list({ cached: true });
    for (const { id, error } of damaged) {
      if (error.reason === "record_newer" || (await this.#isLocked(id))) throw error;
      if (prune) await this.#forget(id);
    }
    const statuses = await mapConcurrently([...records], 8, async ([id, record]) => {
      const state = await this.#stateOf(id, record);
      if (!state && prune) await this.#forget(id);
      const { purpose, bytes, holder } = record;
      return state && { id, purpose, bytes, outstandingBytes: await this.#outstanding(record), state, pid: holder.pid };
    });
    return statuses.filter((status) => status !== undefined);
  }

  /** Clears away all that killed holders left, and says how many reservations that ended. */
  async recover(): Promise<number> {
    const before = this.#forgotten;
    await this.list({ prune: true });
    await this.#store.removeAbandonedWrites();
    for (const name of (await unlessMissing(readdir(this.#store.dir))) ?? []) {
      if (name.endsWith(".lock")) await this.#isLocked(basename(name, ".lock"));
    }
    return this.#forgotten - before;
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.#held.keys()].map((id) => this.#release(id)));
  }

  async #release(id: string): Promise<void> {
    const entry = this.#held.get(id);
    if (!entry) return;
    this.#held.delete(id);
    await entry.writing;
    await this.#store.remove(id, { durable: false }).finally(() => entry.lock.release());
  }

  async #stateOf(id: string, { holder, roots }: ReservationRecord): Promise<ReservationStatus["state"] | undefined> {
    if (this.#held.has(id)) return "held";
    const liveness = await livenessOf(holder);
    // The lock answers for a holder in another pid namespace.
    if (liveness.kind === "running" || (liveness.kind === "unknown" && (await this.#isLocked(id)))) return "held";
    if (holder.bootId !== (await currentBootId())) return undefined;
    for (const { path } of roots) if ((await findUsers(path)).length > 0) return "orphaned";
    return undefined;
  }

  async #forget(id: string): Promise<void> {
    if (await this.#store.remove(id, { durable: false })) this.#forgotten++;
    await this.#isLocked(id);
  }

  /** Asking also removes the file of a lock that nobody holds. */
  async #isLocked(id: string): Promise<boolean> {
    const lock = await tryLock(this.#lockPath(id), { shared: true });
    await lock?.release();
    return !lock;
  }

  async #outstanding({ bytes, roots }: ReservationRecord): Promise<number> {
    let outstanding = bytes;
    for (const { id, baselineBytes } of roots) {
      outstanding -= Math.max((await this.#volume.sysfs.chargedBytes(subvolumeGroup(id))) - baselineBytes, 0);
    }
    return Math.max(outstanding, 0);
  }

  #entryOf(id: string) {
    const entry = this.#held.get(id);
    if (entry) return entry;
    throw invalid("That reservation was released, or is another handle's.", "Reserve again.");
  }

  #lockPath(id: string): string {
    return join(this.#store.dir, `${id}.lock`);
  }
}

function parseReservation(value: unknown): ReservationRecord {
  const record = value as ReservationRecord;
  const { purpose, bytes, holder, roots } = record;
  const isRoot = ({ path, id, baselineBytes }: TiedRoot): boolean =>
    typeof path === "string" && [id, baselineBytes].every(Number.isSafeInteger);
  if (typeof purpose === "string" && Number.isSafeInteger(bytes) && isProcessIdentity(holder) && roots.every(isRoot)) {
    return record;
  }
  throw new Error("it is not a reservation.");
}
