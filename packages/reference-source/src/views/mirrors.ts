import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Pool } from "@treelease/btrfs-pool";
import { mapConcurrently, pathExists, unlessMissing, withLock } from "@treelease/system";
import { notAuthorized } from "../access/authority.js";
import type { Authority } from "../api.js";
import type { SourceRecord } from "../catalog/sources.js";
import type { Context } from "../context.js";
import { currentIn, poolFolders, publishedCommit } from "../storage/layout.js";
import { addGeneration, removeGenerations, removeReplaced } from "../storage/publication.js";
import { viewNameOf } from "./viewers.js";

// Without root, nothing can be mounted into a running sandbox or out of it. So a sandbox mounts one folder, its
// authority's view, in place of the folder of all sources, and the host puts mirrors in it and takes them out.
// A mirror is a sealed snapshot of a source's published root: it copies nothing, and lives under that source's limit.

/** Shows a source's current revision in an authority's view. The caller holds a lease on the source. */
export async function showInView(
  context: Context,
  record: SourceRecord,
  { authority, signal }: { authority: Authority; signal?: AbortSignal | undefined },
): Promise<void> {
  const mirror = join(record.folder, "../../views", viewNameOf(authority), record.id);
  if ((await publishedCommit(mirror)) === record.commit) return;
  const [pool, { withRoom }] = await Promise.all([context.settings.pool(), import("../storage/eviction.js")]);
  await withRoom(context, { signal }, () =>
    withMirrors(context, record.id, async () => {
      // Under the lock, so that a revocation has either been seen here or will find this mirror.
      if (!(await maySee(context, authority, record))) throw notAuthorized(record.url);
      await follow(pool, record, mirror, { signal });
    }),
  );
}

/** Brings each mirror of a source to its published revision, and removes those that its viewer may no longer see. */
export async function updateMirrors(context: Context, pool: Pool, id: string): Promise<void> {
  await withEachMirror(context, pool, id, async (mirror, name) => {
    const [record, viewer] = await Promise.all([context.catalog.read(id), context.viewers.read(name)]);
    // A mirror that cannot follow goes too, as it would pass for the revision that is reported.
    const isShown =
      record &&
      viewer &&
      (await maySee(context, viewer, record)
        .then((isAllowed) => isAllowed && follow(pool, record, mirror, {}).then(() => true))
        .catch(() => false));
    await (isShown ? removeReplaced({ pool, folder: mirror }, record.folder) : removeGenerations(pool, mirror));
  });
}

/** Takes out of running sandboxes what a revocation or a refusal has closed to them. */
export async function withdraw(context: Context, isAffected: (record: SourceRecord) => boolean): Promise<void> {
  for (const record of (await context.catalog.list()).filter(isAffected)) {
    // The pool is opened only if there can be a mirror: grants work without one.
    if (!(await pathExists(join(record.folder, "../../views")))) continue;
    await updateMirrors(context, await context.settings.pool(), record.id);
  }
}

/** Removes a source from one view, or from all. */
export function removeMirrors(context: Context, pool: Pool, id: string, viewName?: string): Promise<void> {
  return withEachMirror(context, pool, id, async (mirror, name) => {
    if (name === (viewName ?? name)) await removeGenerations(pool, mirror);
  });
}

/** What is known without asking the remote. A check that has merely lapsed ends no mount; a refusal has removed it. */
async function maySee(context: Context, { tenant, principal }: Authority, record: SourceRecord): Promise<boolean> {
  const { settings, grants, validations } = context;
  const [authority, { url }] = [{ tenant, principal }, record];
  const validation = await validations.last(record);
  if (!validation || (settings.permits && (await settings.permits({ authority, url })) !== true)) return false;
  return !record.owner || (await grants.namesFor(authority, url)).includes(validation.credential ?? "");
}

async function follow(
  pool: Pool,
  { folder }: SourceRecord,
  mirror: string,
  options: { signal?: AbortSignal | undefined },
): Promise<void> {
  const [published, mirrored] = await Promise.all([publishedCommit(folder), publishedCommit(mirror)]);
  if (published !== mirrored) await (await addGeneration(pool, currentIn(folder), mirror, options))();
}

async function withEachMirror(
  context: Context,
  pool: Pool,
  id: string,
  visit: (mirror: string, viewName: string) => Promise<void>,
): Promise<void> {
  const { views } = await poolFolders(pool);
  const names = (await unlessMissing(readdir(views))) ?? [];
  if (names.length === 0) return;
  await withMirrors(context, id, () =>
    mapConcurrently(names, 8, async (name) => {
      if (await pathExists(join(views, name, id))) await visit(join(views, name, id), name);
    }),
  );
}

function withMirrors<T>({ locks }: Context, id: string, change: () => Promise<T>): Promise<T> {
  return withLock(locks.mirrors(id), { what: "the views of this source" }, change);
}
