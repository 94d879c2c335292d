import { join } from "node:path";
import { RecordStore, tryLock, withLock } from "@treelease/system";
import { parseRecord, type WorktreeRecord } from "./record.js";

/** Proof of holding a worktree's lock, and the only way to change its record. */
export interface Held {
  readonly id: string;
  read(): Promise<WorktreeRecord | undefined>;
  write(record: WorktreeRecord): Promise<WorktreeRecord>;
  remove(): Promise<unknown>;
}

export class Ledger {
  readonly #store: RecordStore<WorktreeRecord>;
  readonly #locksDir: string;

  constructor(stateDir: string) {
    const dir = join(stateDir, "worktrees");
    this.#store = new RecordStore({ dir: join(dir, "records"), formatVersion: 1, parse: parseRecord });
    this.#locksDir = join(dir, "locks");
  }

  read(id: string): Promise<WorktreeRecord | undefined> {
    return this.#store.read(id);
  }

  list(): ReturnType<RecordStore<WorktreeRecord>["list"]> {
    return this.#store.list({ cached: true });
  }

  withLock<T>(id: string, signal: AbortSignal | undefined, use: (held: Held) => Promise<T>): Promise<T> {
    return withLock(join(this.#locksDir, id), { signal, what: `worktree ${id}` }, () => use(this.#held(id)));
  }

  /** Does nothing while another call holds the lock. */
  async ifFree<T>(id: string, use: (held: Held) => Promise<T>): Promise<T | undefined> {
    const lock = await tryLock(join(this.#locksDir, id));
    try {
      return lock && (await use(this.#held(id)));
    } finally {
      await lock?.release();
    }
  }

  #held(id: string): Held {
    return {
      id,
      read: () => this.#store.read(id),
      write: (record) => this.#store.write(id, record).then(() => record),
      remove: () => this.#store.remove(id),
    };
  }
}
