import {
  acquireLock,
  type HeldLock,
  type LockOptions,
  type RecordListing,
  RecordStore,
  tryLock,
} from "@treelease/system";
import { type Lease, parseLease, type Tenure } from "./lease.js";

/** A ref under its lock. Only this handle can change a lease, so forgetting the lock does not compile. */
export class HeldLease {
  readonly ref: string;
  readonly #store: RecordStore<Lease>;
  #lease: Lease | undefined;

  constructor(ref: string, store: RecordStore<Lease>, lease: Lease | undefined) {
    this.ref = ref;
    this.#store = store;
    this.#lease = lease;
  }

  /** The record as last read or written; `undefined` when there is none. */
  get current(): Lease | undefined {
    return this.#lease;
  }

  get lease(): Lease {
    if (!this.#lease) throw new Error(`There is no lease ${this.ref}.`);
    return this.#lease;
  }

  /** Writes only if something differs. */
  async save(lease: Lease): Promise<Lease> {
    if (JSON.stringify(lease) !== JSON.stringify(this.#lease)) await this.#store.write(this.ref, lease);
    this.#lease = lease;
    return lease;
  }

  update(changes: Partial<Lease>): Promise<Lease> {
    return this.save({ ...this.lease, ...changes });
  }

  async drop(): Promise<void> {
    // If the removal is lost with the power, the next pass finds nothing to remove and drops the lease again.
    await this.#store.remove(this.ref, { durable: false });
    this.#lease = undefined;
  }

  /** Takes another lease over. Renaming its record is the commit point, so a directory never has two leases, or none. */
  async inherit(from: HeldLease, tenure: Tenure): Promise<void> {
    await from.save({ ...from.lease, heir: tenure });
    await this.#store.move(from.ref, this.ref);
    from.#lease = undefined;
    this.#lease = await this.#store.read(this.ref);
  }
}

export class Ledger {
  readonly store: Pick<RecordStore<Lease>, "read" | "ids" | "removeAbandonedWrites">;
  readonly #store: RecordStore<Lease>;
  readonly #lockPath: (ref: string) => string;

  constructor(dir: string, lockPath: (ref: string) => string) {
    this.store = this.#store = new RecordStore({ dir, formatVersion: 1, parse: parseLease });
    this.#lockPath = lockPath;
  }

  list(options?: { cached: boolean }): Promise<RecordListing<Lease>> {
    return this.#store.list(options);
  }

  async withLock<T>(ref: string, options: LockOptions, use: (held: HeldLease) => Promise<T>): Promise<T> {
    return this.#hold(ref, await acquireLock(this.#lockPath(ref), { ...options, what: `the lease ${ref}` }), use);
  }

  /** Answers `undefined` at once when someone else is at work on the lease. */
  async ifFree<T>(ref: string, use: (held: HeldLease) => Promise<T>): Promise<T | undefined> {
    const lock = await tryLock(this.#lockPath(ref));
    return lock && this.#hold(ref, lock, use);
  }

  async #hold<T>(ref: string, lock: HeldLock, use: (held: HeldLease) => Promise<T>): Promise<T> {
    try {
      return await use(new HeldLease(ref, this.#store, await this.#store.read(ref)));
    } finally {
      await lock.release();
    }
  }
}
