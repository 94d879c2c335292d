import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Pool, PoolFullError } from "@treelease/btrfs-pool";
import { findUsers, type HeldLock, mapConcurrently, tryLock, unlessMissing, withLock } from "@treelease/system";
import { hasReason } from "../access/contact.js";
import { isSourceId } from "../catalog/key.js";
import type { Context } from "../context.js";
import { isUnused, listUsage } from "../usage.js";
import { removeMirrors } from "../views/mirrors.js";
import { currentIn, layoutOf, poolFolders, publishedCommit } from "./layout.js";
import { removeGenerations } from "./publication.js";
import { stopWriters } from "./recovery.js";

/** Proof that nothing uses a source, and that nothing can start to. */
interface Claim {
  id: string;
  release(): Promise<void>;
}

/** Runs `admit`, evicting for as long as that can turn the pool's refusal into room. */
export async function withRoom<T>(
  context: Context,
  { signal }: { signal?: AbortSignal | undefined },
  admit: () => Promise<T>,
): Promise<T> {
  try {
    return await admit();
  } catch (error) {
    if (missingBytesOf(error) === undefined) throw error;
  }
  const pool = await context.settings.pool();
  await context.operations.choresDone();
  // One at a time: two evictors would each take the other's claims for readers.
  return withLock(context.locks.eviction, { signal, what: "another eviction" }, async () => {
    await removeOrphans(context, pool);
    for (;;) {
      try {
        // The pool waits until it has seen the deleted space come back.
        return await admit();
      } catch (error) {
        const missingBytes = missingBytesOf(error);
        if (missingBytes === undefined || !(await evict(context, pool, missingBytes))) throw error;
        if (missingBytes === 0) await pool.reclaim({ signal });
      }
    }
  });
}

export async function evictableBytes(context: Context, signal: AbortSignal): Promise<number> {
  const unused = await withLock(context.locks.eviction, { signal, what: "another eviction" }, () =>
    unusedSources(context),
  );
  return unused.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** What an eviction would have to free to lift a refusal. A pool that is out of quota groups needs any one source. */
function missingBytesOf(error: unknown): number | undefined {
  if (error instanceof PoolFullError) return error.missingBytes;
  return hasReason(error, "no_free_group") ? 0 : undefined;
}

/** Removes roots that were never published, and records whose roots are gone. */
export async function removeOrphans(context: Context, pool: Pool): Promise<void> {
  const folders = await poolFolders(pool);
  const names = await Promise.all([folders.sources, folders.staging].map((folder) => unlessMissing(readdir(folder))));
  const recorded = (await context.catalog.list()).map(({ id }) => id);
  const isOrphan = async (id: string): Promise<boolean> =>
    !(await publishedCommit(join(folders.sources, id))) || !(await context.catalog.read(id));
  for (const id of new Set([...names.flat(), ...recorded].filter(isSourceId))) {
    // A newer release's record cannot be read, and its source is not ours to judge.
    if (!(await isOrphan(id).catch(() => false))) continue;
    const claim = await claimUnused(context, pool, id, { stopsWriters: true });
    try {
      if (claim && (await isOrphan(id))) await removeSource(context, pool, claim);
    } finally {
      await claim?.release();
    }
  }
}

/** Claims the least recently used until they add up, and only then deletes. Answers whether it did. */
async function evict(context: Context, pool: Pool, missingBytes: number): Promise<boolean> {
  const claims: Claim[] = [];
  try {
    let claimedBytes = 0;
    for (const { id, bytes } of await unusedSources(context)) {
      const claim = await claimUnused(context, pool, id);
      if (!claim) continue;
      claims.push(claim);
      claimedBytes += bytes;
      if (claimedBytes < missingBytes) continue;
      for (const victim of claims) await removeSource(context, pool, victim);
      return true;
    }
    return false;
  } finally {
    await Promise.all(claims.map((claim) => claim.release()));
  }
}

/** With their sizes as of now: a record's still counts the generation that its refresh replaced. */
async function unusedSources(context: Context): Promise<{ id: string; bytes: number }[]> {
  const pool = await context.settings.pool();
  const { sources } = await poolFolders(pool);
  return mapConcurrently((await listUsage(context)).filter(isUnused), 8, async ({ id }) => ({
    id,
    bytes: (await pool.inspect(currentIn(join(sources, id))))?.chargedBytes ?? 0,
  }));
}

async function claimUnused(
  context: Context,
  pool: Pool,
  id: string,
  { stopsWriters = false } = {},
): Promise<Claim | undefined> {
  const held: HeldLock[] = [];
  const release = async (): Promise<void> => void (await Promise.all(held.map((lock) => lock.release())));
  let claim: Claim | undefined;
  try {
    for (const path of [context.locks.readers(id), context.locks.writer(id)]) {
      const lock = await tryLock(path);
      if (!lock) return undefined;
      held.push(lock);
    }
    if (stopsWriters) await stopWriters(context, id);
    const { hasTimedLease, pins } = await context.leases.usesOf(id);
    if (hasTimedLease || pins.length > 0) return undefined;
    // A reader whose lease has run out may still be standing in it.
    if ((await findUsers((await layoutOf(pool, id)).folder)).length === 0) claim = { id, release };
    return claim;
  } finally {
    if (!claim) await release();
  }
}

async function removeSource(context: Context, pool: Pool, { id }: Claim): Promise<void> {
  const { folder, staging } = await layoutOf(pool, id);
  const record = await context.catalog.read(id);
  // Record first: if we die after this line, what is left is an orphan, and is removed as one.
  await context.catalog.remove(id);
  if (record) await context.validations.remove(record);
  // Staging goes last. Its quota group is dropped with it only if no generation still shares its extents.
  await removeMirrors(context, pool, id);
  await removeGenerations(pool, folder);
  await pool.delete(staging);
  await context.leases.forget(id);
}
