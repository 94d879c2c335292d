import { readFileSync } from "node:fs";
import { appendFile, readdir, rename, rm, stat, truncate, unlink } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { mapInSlices } from "./concurrency.js";
import { hasErrno, unlessMissing } from "./errno.js";
import { syncPath, TEMPORARY_PREFIX, type WriteOptions, writeAtomically } from "./files/durable.js";
import { readSmallText } from "./files/small.js";
import { versionOf } from "./files/version.js";

export interface RecordStoreOptions<T> {
  dir: string;
  /** Written into each record as `formatVersion`. A record with a higher one is refused and left untouched. */
  formatVersion: number;
  /** Checks a stored value, without its `formatVersion`, and throws if it is not a `T`. */
  parse: (value: unknown, id: string) => T;
}

export interface DamagedRecord {
  id: string;
  path: string;
  /** Its `reason` is `record_damaged` or `record_newer`. */
  error: TreeleaseError;
}

export interface RecordListing<T> {
  records: ReadonlyMap<string, T>;
  damaged: readonly DamagedRecord[];
}

const EXTENSION = ".json";
const RESERVE_BYTES = 256 * 1024;
const RESERVE_STEP_BYTES = 16 * 1024;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** A folder of versioned JSON records, one file each. Callers bring their own locks. */
export class RecordStore<T extends object> {
  readonly dir: string;
  readonly #options: RecordStoreOptions<T>;
  #cache: { version: string; listing: RecordListing<T> } | undefined;
  #hasReserve = false;

  constructor(options: RecordStoreOptions<T>) {
    this.dir = options.dir;
    this.#options = options;
  }

  /** Throws for a record that is damaged or newer: neither may pass for absent. */
  async read(id: string): Promise<T | undefined> {
    const path = this.#pathOf(id);
    const text = await unlessMissing(readSmallText(path));
    return text === undefined ? undefined : this.#decode(text, id, path);
  }

  async write(id: string, value: T, options: Pick<WriteOptions, "durable"> = {}): Promise<void> {
    const text = `${JSON.stringify({ formatVersion: this.#options.formatVersion, ...value })}\n`;
    const reserve = join(this.dir, ".reserve");
    const measureReserve = async (): Promise<number> => (await unlessMissing(stat(reserve)))?.size ?? 0;
    let hasDrawn = false;
    for (;;) {
      try {
        await writeAtomically(this.#pathOf(id), text, options);
        break;
      } catch (error) {
        // Cleanup must write a record before it can free anything, so a little room is kept for a full disk.
        // It is given up bit by bit, and taken back at once: whatever filled the disk would take the rest.
        const left = hasErrno(error, "ENOSPC", "EDQUOT") ? await measureReserve() : 0;
        if (left === 0) throw error;
        await truncate(reserve, Math.max(left - RESERVE_STEP_BYTES, 0));
        hasDrawn = true;
      }
    }
    if (!hasDrawn && (this.#hasReserve || options.durable === false)) return;
    const missing = RESERVE_BYTES - (await measureReserve());
    if (missing > 0) await appendFile(reserve, Buffer.alloc(missing), { mode: 0o600 }).catch(() => {});
    this.#hasReserve = missing <= 0 || (await measureReserve()) >= RESERVE_BYTES;
  }

  /** Answers whether this call removed it. Of several racing callers, exactly one hears true. */
  async remove(id: string, { durable = true }: Pick<WriteOptions, "durable"> = {}): Promise<boolean> {
    const removed = await unlessMissing(unlink(this.#pathOf(id)).then(() => true));
    if (removed && durable) await syncPath(this.dir);
    return removed ?? false;
  }

  /** Gives a record another id in one step, replacing any record of that id. */
  async move(fromId: string, toId: string, { durable = true }: Pick<WriteOptions, "durable"> = {}): Promise<void> {
    await rename(this.#pathOf(fromId), this.#pathOf(toId));
    if (durable) await syncPath(this.dir);
  }

  async ids(): Promise<string[]> {
    const names = (await unlessMissing(readdir(this.dir))) ?? [];
    return names.filter((name) => name.endsWith(EXTENSION)).map((name) => name.slice(0, -EXTENSION.length));
  }

  /**
   * Every record, by id; a bad one never hides the others. With `cached`, an unchanged folder costs one `stat`,
   * and the values are shared: do not change them, and read a record again under its lock before acting on it.
   */
  async list({ cached = false } = {}): Promise<RecordListing<T>> {
    const version = await versionOf(this.dir);
    if (cached && this.#cache && this.#cache.version === version) return this.#cache.listing;
    const ids = (await this.ids()).sort();
    const damaged: DamagedRecord[] = [];
    // Three trips to the thread pool for each small file would cost six times what reading it does.
    const values = await mapInSlices(ids, (id) => {
      try {
        const path = this.#pathOf(id);
        return this.#decode(readFileSync(path, "utf8"), id, path);
      } catch (error) {
        if (!hasErrno(error, "ENOENT"))
          damaged.push({ id, path: join(this.dir, id + EXTENSION), error: toTreeleaseError(error) });
        return undefined;
      }
    });
    const records = new Map(ids.flatMap((id, index) => (values[index] ? [[id, values[index]] as const] : [])));
    const listing = { records, damaged };
    this.#cache = version !== undefined && damaged.length === 0 ? { version, listing } : undefined;
    return listing;
  }

  /** Deletes the temporary files of writers that were killed long ago. */
  async removeAbandonedWrites(): Promise<void> {
    for (const name of (await unlessMissing(readdir(this.dir))) ?? []) {
      const path = join(this.dir, name);
      const stats = name.startsWith(TEMPORARY_PREFIX) ? await unlessMissing(stat(path)) : undefined;
      if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
    }
  }

  #pathOf(id: string): string {
    if (isRecordId(id)) return join(this.dir, id + EXTENSION);
    throw new TreeleaseError("resource_invalid", `${JSON.stringify(String(id).slice(0, 80))} is not a record's id.`, {
      hint: "Use an id exactly as it was listed.",
    });
  }

  #decode(text: string, id: string, path: string): T {
    const damaged = (why: string): TreeleaseError =>
      new TreeleaseError("resource_unavailable", `The record ${path} is damaged: ${why}`, {
        hint: "Nothing that it describes is touched. Restore the file, or move it away.",
        permanent: true,
        reason: "record_damaged",
      });
    let stored: Record<string, unknown>;
    try {
      stored = { ...JSON.parse(text) };
    } catch {
      throw damaged("it is not JSON.");
    }
    const { formatVersion, ...value } = stored;
    if (typeof formatVersion !== "number") throw damaged("it has no format version.");
    if (formatVersion > this.#options.formatVersion) {
      const message = `The record ${path} has format ${formatVersion}; this release reads up to ${this.#options.formatVersion}.`;
      throw new TreeleaseError("resource_unsupported", message, {
        hint: "Upgrade Treelease. The record is untouched.",
        reason: "record_newer",
      });
    }
    try {
      return this.#options.parse(value, id);
    } catch (error) {
      throw damaged(messageOf(error).replace(/\s+/g, " ").slice(0, 200));
    }
  }
}

/** Whether a text can name a record: it is a plain file name that no shell or path treats specially. */
export function isRecordId(id: unknown): id is string {
  return typeof id === "string" && /^\w[\w.-]{0,199}$/.test(id);
}
