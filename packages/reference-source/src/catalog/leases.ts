import { rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import {
  acquireLock,
  digestOf,
  type HeldLock,
  pathExists,
  RecordStore,
  randomId,
  unlessMissing,
} from "@treelease/system";
import type { Authority } from "../api.js";
import type { Settings } from "../settings.js";
import type { LockPaths } from "./locks.js";

export type Release = () => Promise<void>;

export interface SourceUses {
  lastUsedAtMs: number;
  hasTimedLease: boolean;
  pins: string[];
}

const [READER, TIMED, PIN] = ["reader-", "until-", "pin-"];

/**
 * Who uses a source. A process's lease is a shared kernel lock. Timed leases, pins and the principals that have
 * asked are files whose names say all, so that no damage to their content can lose one.
 */
export class Leases {
  readonly #settings: Settings;
  readonly #locks: LockPaths;
  readonly #held = new Map<string, { lock: Promise<HeldLock>; count: number }>();
  #lastUseMs = 0;

  constructor(settings: Settings, locks: LockPaths) {
    this.#settings = settings;
    this.#locks = locks;
  }

  /** All of this instance's leases on a source share one descriptor. */
  async hold(id: string): Promise<Release> {
    const options = { shared: true, what: "a source that is being evicted" };
    const entry = this.#held.get(id) ?? { lock: acquireLock(this.#locks.readers(id), options), count: 0 };
    this.#held.set(id, entry);
    entry.count++;
    let released: Promise<void> | undefined;
    const release = async (): Promise<void> => {
      if (--entry.count > 0) return;
      if (this.#held.get(id) === entry) this.#held.delete(id);
      await letGo(entry.lock);
    };
    await entry.lock.catch((error: unknown) => release().then(() => Promise.reject(error)));
    return () => (released ??= release());
  }

  /** Call these three while holding the source, so that an eviction has either ended or will see them. */
  async holdUntil(id: string, untilMs: number): Promise<Release> {
    const name = `${TIMED}${Math.ceil(untilMs)}-${randomId()}`;
    await this.#files(id).write(name, {}, { durable: false });
    return async () => void (await this.#files(id).remove(name, { durable: false }));
  }

  pin(id: string, holderId: string): Promise<void> {
    return this.#files(id).write(PIN + holderId, {});
  }

  async noteUse(id: string, authority: Authority): Promise<void> {
    // Only the order matters, so this is the machine's clock, nudged so that no two uses tie.
    this.#lastUseMs = Math.max(Date.now(), this.#lastUseMs + 0.01);
    const seconds = this.#lastUseMs / 1000;
    const touch = (): Promise<boolean> => utimes(this.#readerPath(id, authority), seconds, seconds).then(() => true);
    if (await unlessMissing(touch())) return;
    await this.#files(id).write(readerName(authority), {}, { durable: false });
    await touch();
  }

  async unpin(id: string, holderId: string): Promise<void> {
    await this.#files(id).remove(PIN + holderId);
  }

  wasAskedBy(id: string, authority: Authority): Promise<boolean> {
    return pathExists(this.#readerPath(id, authority));
  }

  /** Also drops the timed leases that have ended. */
  async usesOf(id: string): Promise<SourceUses> {
    const files = this.#files(id);
    const uses: SourceUses = { lastUsedAtMs: 0, hasTimedLease: false, pins: [] };
    for (const name of await files.ids()) {
      if (name.startsWith(PIN)) uses.pins.push(name.slice(PIN.length));
      else if (name.startsWith(READER)) {
        const usedAtMs = (await unlessMissing(stat(join(files.dir, `${name}.json`))))?.mtimeMs ?? 0;
        uses.lastUsedAtMs = Math.max(uses.lastUsedAtMs, usedAtMs);
      } else if (Number.parseInt(name.slice(TIMED.length), 10) <= this.#settings.now()) {
        await files.remove(name, { durable: false });
      } else uses.hasTimedLease = true;
    }
    return uses;
  }

  forget(id: string): Promise<void> {
    return rm(this.#files(id).dir, { recursive: true, force: true });
  }

  async close(): Promise<void> {
    const entries = [...this.#held.values()];
    this.#held.clear();
    await Promise.all(entries.map(({ lock }) => letGo(lock)));
  }

  #files(id: string): RecordStore<object> {
    return new RecordStore({ dir: join(this.#settings.dir, "uses", id), formatVersion: 1, parse: () => ({}) });
  }

  #readerPath(id: string, authority: Authority): string {
    return join(this.#files(id).dir, `${readerName(authority)}.json`);
  }
}

function readerName({ tenant, principal }: Authority): string {
  return READER + digestOf([tenant, principal]);
}

async function letGo(lock: Promise<HeldLock>): Promise<void> {
  await (await lock.catch(() => undefined))?.release();
}
