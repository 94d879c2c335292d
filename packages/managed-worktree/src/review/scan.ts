import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { flushVolume, type Pool } from "@treelease/btrfs-pool";
import { messageOf, throwIfAborted } from "@treelease/resource-contract";
import { mapConcurrently, type RecordListing, unlessMissing } from "@treelease/system";
import { revokedAmong, visibleTo } from "../access.js";
import type { Context } from "../context.js";
import { isUnchanged, observe, unknownWork, type Work } from "../evidence/work.js";
import { AREA, isWorktreeId } from "../layout.js";
import { isDue, type WorktreeRecord } from "../record.js";
import { assertOnPool, mountedPool } from "../storage.js";
import { presentWorkers } from "../workers.js";
import { damagedSubject, orphanSubject, subjectOf } from "./subject.js";
import type { ReviewRequest, WorktreeSubject } from "./types.js";

/** One flush, then one ioctl for each due worktree. Git runs only in those that have changed since it last did. */
export async function scan(context: Context, request: ReviewRequest & { only?: string }): Promise<WorktreeSubject[]> {
  const { authority, signal, only } = request;
  const known = isWorktreeId(only) ? await context.ledger.read(only).catch(() => undefined) : undefined;
  const listing = known ? undefined : await context.ledger.list();
  const nowMs = context.now();
  const records = known ? [known] : [...(listing?.records.values() ?? [])];
  // The owner of a worktree whose grant was revoked can neither use it nor release it, so it waits for the operator.
  const active = authority === "operator" ? records.filter((record) => !isDue(record, nowMs)) : [];
  const revoked = await revokedAmong(context, active);
  const waiting = records.filter((record) => isDue(record, nowMs) || revoked.has(record));
  const due = await visibleTo(context, authority, waiting);
  const subjects = due.length > 0 ? await scanDue(context, due, signal) : [];
  return listing && authority === "operator" ? [...subjects, ...(await scanUnrecorded(context, listing))] : subjects;
}

async function scanDue(context: Context, due: WorktreeRecord[], signal?: AbortSignal): Promise<WorktreeSubject[]> {
  const flushed = flushedPool(context);
  const isReady = await flushed.then(Boolean, () => false);
  const unchanged = new Set<WorktreeRecord>();
  await mapConcurrently(isReady ? due : [], 32, async (record) => {
    if (await isUnchanged(context, record).catch(() => false)) unchanged.add(record);
  });
  return mapConcurrently(due, 4, async (record) => {
    const work = unchanged.has(record) ? record.seen : undefined;
    const workers = await presentWorkers(record.workers);
    return subjectOf(record, work ?? (await look(context, flushed, record, signal)), workers, context.now());
  });
}

async function look(
  context: Context,
  flushed: Promise<Pool>,
  record: WorktreeRecord,
  signal?: AbortSignal,
): Promise<Work> {
  try {
    const { work } = await observe(context, assertOnPool(await flushed, record.root), record, signal);
    // Remembering only saves time, so neither a busy lock nor a full disk fails the scan.
    if (work.stamp !== undefined) await remember(context, record.id, work).catch(() => {});
    return work;
  } catch (error) {
    throwIfAborted(signal);
    return unknownWork(messageOf(error));
  }
}

async function remember({ ledger }: Context, id: string, seen: Work): Promise<void> {
  await ledger.ifFree(id, async (held) => {
    const record = await held.read();
    if (record) await held.write({ ...record, seen });
  });
}

async function scanUnrecorded(context: Context, listing: RecordListing<WorktreeRecord>): Promise<WorktreeSubject[]> {
  // Without a pool there is nothing of the kind to see.
  const pool = await mountedPool(context).catch(() => undefined);
  const names = (pool && (await unlessMissing(readdir(join(pool.path, AREA))))) ?? [];
  const newer = new Set(listing.damaged.filter(({ error }) => error.reason === "record_newer").map(({ id }) => id));
  const candidates = names.filter((id) => isWorktreeId(id) && !listing.records.has(id) && !newer.has(id));
  const orphans = new Map<string, WorktreeSubject>();
  if (pool && candidates.length > 0) {
    await flushVolume(pool.path);
    for (const id of candidates) {
      // It may have been created, or removed, since the ledger was listed.
      if (await context.ledger.read(id).catch(() => undefined)) continue;
      const root = join(pool.path, AREA, id);
      const { work } = await observe(context, pool, { root }, undefined);
      if (work.state !== "clean") orphans.set(id, await orphanSubject(id, root, work));
    }
  }
  const damaged = listing.damaged.filter(({ id }) => !orphans.has(id));
  return [...orphans.values(), ...(await Promise.all(damaged.map(damagedSubject)))];
}

async function flushedPool(context: Context): Promise<Pool> {
  const pool = await mountedPool(context);
  await flushVolume(pool.path);
  return pool;
}
