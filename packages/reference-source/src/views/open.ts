import { mkdir, readdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Pool } from "@treelease/btrfs-pool";
import { throwIfAborted } from "@treelease/resource-contract";
import { mapConcurrently, tryLock, unlessMissing } from "@treelease/system";
import { parseAuthority } from "../access/authority.js";
import { obtainCached } from "../acquisition/obtain.js";
import type { ReferenceSource, SourceView } from "../api.js";
import { isSourceId } from "../catalog/key.js";
import type { Context } from "../context.js";
import { withRelease } from "../get.js";
import { poolFolders } from "../storage/layout.js";
import { removeMirrors, showInView } from "./mirrors.js";
import { viewNameOf } from "./viewers.js";

/** A sandbox can outlive the process that opened its view, and a later one adopt it. */
const KEPT_UP_MS = 7 * 24 * 60 * 60 * 1000;

/** A new mount needs a check that stands, so what is refused or cannot be checked leaves the view first. */
export async function openView(context: Context, request: Parameters<ReferenceSource["view"]>[0]): Promise<SourceView> {
  context.operations.assertOpen();
  const asker = { authority: parseAuthority(request.authority), signal: request.signal };
  const name = viewNameOf(asker.authority);
  const pool = await context.settings.pool();
  const { sources, views } = await poolFolders(pool);
  const releases = [await context.leases.hold(name)];
  const release = async (): Promise<void> => void (await Promise.all(releases.map((end) => end())));
  try {
    for (const dir of [sources, join(views, name)]) await mkdir(dir, { recursive: true, mode: 0o700 });
    // Before the listing: a request that it misses then finds this record, and adds its source itself.
    await context.viewers.write({ ...asker.authority, openedAtMs: context.settings.now() });
    const present = await mirrorsIn(join(views, name));
    const recorded = (await context.catalog.list()).map(({ id }) => id);
    await mapConcurrently([...new Set([...present, ...recorded])], 8, async (id) => {
      if (!present.includes(id) && !(await context.leases.wasAskedBy(id, asker.authority))) return;
      const isShown = await show(id).catch(() => throwIfAborted(asker.signal));
      if (!isShown) await removeMirrors(context, pool, id, name);
    });
  } catch (error) {
    await release();
    throw error;
  }
  return withRelease({ mount: { source: join(views, name), target: sources } }, release);

  async function show(id: string): Promise<boolean> {
    const record = await context.catalog.read(id);
    if (!record) return false;
    const obtained = await obtainCached(context, asker, record);
    releases.push(obtained.release);
    await showInView(context, obtained.record, asker);
    return true;
  }
}

/** Removes the views that nobody has open or has opened lately: each makes a refresh take one more snapshot. */
export async function removeIdleViews(context: Context, pool: Pool): Promise<void> {
  const { views } = await poolFolders(pool);
  for (const name of (await unlessMissing(readdir(views))) ?? []) {
    const unused = await tryLock(context.locks.readers(name));
    if (!unused) continue;
    try {
      const viewer = await context.viewers.read(name);
      if (viewer && context.settings.now() - viewer.openedAtMs < KEPT_UP_MS) continue;
      await context.viewers.remove(name);
      for (const id of await mirrorsIn(join(views, name))) await removeMirrors(context, pool, id, name);
      await rmdir(join(views, name)).catch(() => {});
    } finally {
      await unused.release();
    }
  }
}

async function mirrorsIn(view: string): Promise<string[]> {
  return (await readdir(view)).filter(isSourceId);
}
