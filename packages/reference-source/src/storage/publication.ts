import { readdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { AdmissionOptions, Pool, Reservation } from "@treelease/btrfs-pool";
import { findUsers, pathExists, randomId, unlessMissing, withLock } from "@treelease/system";
import type { Context } from "../context.js";
import { currentIn } from "./layout.js";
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
  const { pool, folder, staging } = site;
  const { reservation, signal } = publication;
  await publication.confirm();
  const makeCurrent = await addGeneration(pool, staging, folder, { reservation, signal });
  return withLock(context.locks.root(site.id), { signal, what: "a snapshot of this source" }, async () => {
    await makeCurrent();
    return publication.record();
  });
}

/** Puts a sealed snapshot in a folder, under the limit of its origin. Returns the step that makes it current. */
export async function addGeneration(
  pool: Pool,
  origin: string,
  folder: string,
  options: AdmissionOptions & { reservation?: Reservation | undefined },
): Promise<() => Promise<void>> {
  // Sealed roots can be exchanged only within one folder. What readers can see there is already complete.
  const [next, current] = [join(folder, GENERATION_PREFIX + randomId()), currentIn(folder)];
  await pool.snapshot(origin, next, { ...options, sealed: true, limit: { sharedWith: origin } });
  return async () => ((await pathExists(current)) ? pool.exchange(next, current) : pool.rename(next, current));
}

/**
 * Deletes the generations that are not current and that no process is in. It needs the lock of whoever adds them.
 * `seenAt` is the folder's path as its readers have it.
 */
export async function removeReplaced({ pool, folder }: Pick<Site, "pool" | "folder">, seenAt = folder): Promise<void> {
  for (const name of (await unlessMissing(readdir(folder))) ?? []) {
    if (!name.startsWith(GENERATION_PREFIX) || (await findUsers(join(seenAt, name))).length > 0) continue;
    await pool.delete(join(folder, name));
  }
}

/** Deletes a folder with all its generations, whoever is in them. */
export async function removeGenerations(pool: Pool, folder: string): Promise<void> {
  for (const name of (await unlessMissing(readdir(folder))) ?? []) {
    if (!name.startsWith(".")) await pool.delete(join(folder, name));
  }
  await rmdir(folder).catch(() => {});
}
