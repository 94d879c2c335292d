import { constants } from "node:fs";
import { copyFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Pool } from "@treelease/btrfs-pool";
import { restoreStore, type SourceStore } from "@treelease/git";
import { LEASE_ENV, TreeleaseError } from "@treelease/resource-contract";
import { digestOf, pathExists, stopStrays } from "@treelease/system";
import type { Context } from "../context.js";
import { type Layout, type Manifest, manifestIn, partsOf } from "./layout.js";
import { disarmLinks } from "./links.js";

/** A source's place on the pool, for whoever holds its writer lock. */
export interface Site extends Layout {
  id: string;
  pool: Pool;
}

export function stagingStore(context: Context, { id, pool, staging }: Site, signal?: AbortSignal): SourceStore {
  return {
    ...partsOf(staging),
    limitBytes: pool.perRootBytes,
    env: { [LEASE_ENV.marker]: markerOf(context, id) },
    signal,
  };
}

/** Undoes what a killed holder left in staging. */
export async function recoverStaging(context: Context, site: Site, published: Manifest | undefined): Promise<void> {
  if (!(await pathExists(site.staging))) return;
  if (published && (await manifestIn(site.staging).read())?.commit === published.commit) return;
  await stopWriters(context, site.id);
  await rollBack(context, site, published, { isTreeChanged: true });
}

/** A killed holder's git may still be writing. */
export async function stopWriters(context: Context, id: string): Promise<void> {
  const [survivor] = await stopStrays({ marker: markerOf(context, id) });
  if (!survivor) return;
  throw new TreeleaseError("resource_unavailable", `Process ${survivor.pid} still writes to this source's staging.`, {
    hint: "Try again when it has ended.",
  });
}

/** Makes staging equal the published root again, in place if it can. With nothing published, staging goes. */
export async function rollBack(
  context: Context,
  site: Site,
  published: Manifest | undefined,
  { isTreeChanged }: { isTreeChanged: boolean },
): Promise<void> {
  if (!published) return site.pool.delete(site.staging);
  const store = stagingStore(context, site);
  try {
    await manifestIn(site.staging).remove();
    await copyGitDir(partsOf(site.current).gitDir, store.gitDir);
    if (isTreeChanged) {
      await restoreStore(store);
      await disarmLinks(store.treeDir, published.links);
    }
    await manifestIn(site.staging).write(published);
  } catch {
    // The next refresh starts from a snapshot of what is published.
    await site.pool.delete(site.staging);
  }
}

/** Mirrors a small git directory. The copies share their extents, and a pack's name stands for its content. */
async function copyGitDir(from: string, to: string): Promise<void> {
  const [wanted, present] = await Promise.all([readdir(from, { withFileTypes: true }), readdir(to)]);
  for (const name of present) {
    if (!wanted.some((entry) => entry.name === name)) await rm(join(to, name), { recursive: true });
  }
  for (const entry of wanted) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) await copyGitDir(source, target);
    else if (!(entry.name.startsWith("pack-") && present.includes(entry.name))) {
      await copyFile(source, target, constants.COPYFILE_FICLONE);
    }
  }
}

function markerOf({ settings }: Context, id: string): string {
  return `source-${digestOf([settings.dir, id])}`;
}
