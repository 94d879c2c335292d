import { mapConcurrently } from "@treelease/system";
import { isLocked } from "./acquisition/slots.js";
import type { ReferenceUsage, SourceUsage } from "./api.js";
import { refOf } from "./catalog/key.js";
import type { Context } from "./context.js";
import { currentIn, partsOf } from "./storage/layout.js";

export async function readUsage(context: Context): Promise<ReferenceUsage> {
  const { maxActive } = context.settings;
  const slots = Array.from({ length: maxActive }, (_, index) => isLocked(context.locks.slot(index)));
  const [sources, grants, taken] = await Promise.all([listUsage(context), context.grants.list(), Promise.all(slots)]);
  const bytesOf = (some: SourceUsage[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  return {
    sources,
    totalBytes: bytesOf(sources),
    evictableBytes: bytesOf(sources.filter(isUnused)),
    active: taken.filter(Boolean).length,
    maxActive,
    grants: grants.length,
  };
}

/** Least recently used first. */
export async function listUsage(context: Context): Promise<SourceUsage[]> {
  const found = await mapConcurrently(await context.catalog.list(), 8, async (record) => {
    const { id, rev, owner, commit, bytes } = record;
    const { lastUsedAtMs, hasTimedLease, pins } = await context.leases.usesOf(id);
    const usage: SourceUsage = {
      ...refOf(record),
      ...{ rev, ...(owner && { owner }), commit, bytes, pins },
      dir: partsOf(currentIn(record.folder)).treeDir,
      refreshedAt: new Date(record.refreshedAtMs).toISOString(),
      lastUsedAt: new Date(lastUsedAtMs || record.refreshedAtMs).toISOString(),
      isLeased: hasTimedLease || (await isLocked(context.locks.readers(id))),
    };
    return { usage, lastUsedAtMs };
  });
  return found.sort((first, second) => first.lastUsedAtMs - second.lastUsedAtMs).map(({ usage }) => usage);
}

export function isUnused({ isLeased, pins }: SourceUsage): boolean {
  return !isLeased && pins.length === 0;
}
