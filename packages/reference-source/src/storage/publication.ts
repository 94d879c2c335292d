import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Reservation } from "@treelease/btrfs-pool";
import { findUsers, pathExists, randomId, unlessMissing, withLock } from "@treelease/system";
import type { Context } from "../context.js";
import type { Site } from "./recovery.js";

const GENERATION_PREFIX = "generation-";

export interface Publication<T> {
  reservation: Reservation | undefined;
  signal: AbortSignal;
  /** The last chance to refuse. */
  confirm(): Promise<void>;
  /** Runs before anybody can snapshot the new root. */
  record(): Promise<T>;
}

/** Seals a snapshot of staging and makes it current. The exchange is the commit point. */
export async function publishStaging<T>(context: Context, site: Site, publication: Publication<T>): Promise<T> {
  const { pool, folder, current, staging } = site;
  const { reservation, signal } = publication;
  // Sealed roots can be exchanged only within one folder. What readers can see there is already complete.
  const next = join(folder, GENERATION_PREFIX + randomId());
  await publication.confirm();
  await pool.snapshot(staging, next, { sealed: true, limit: { sharedWith: staging }, reservation, signal });
  return withLock(context.locks.root(site.id), { signal, what: "a snapshot of this source" }, async () => {
    await ((await pathExists(current)) ? pool.exchange(next, current) : pool.rename(next, current));
    return publication.record();
  });
}

/** Deletes the generations that are not current and that no process is in. It needs the source's writer lock. */
export async function removeReplaced({ pool, folder }: Site): Promise<void> {
  for (const name of (await unlessMissing(readdir(folder))) ?? []) {
    const path = join(folder, name);
    if (name.startsWith(GENERATION_PREFIX) && (await findUsers(path)).length === 0) await pool.delete(path);
  }
}
