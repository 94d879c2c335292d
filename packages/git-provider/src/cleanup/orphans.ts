import { lstat, readdir, readFile, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { readRegisteredDir, type WorkTree } from "@treelease/git";
import { unlessMissing } from "@treelease/system";
import type { Services } from "../services.js";
import { findRoots, POOL_AREA } from "../site/site.js";

export interface OrphanDir {
  dir: string;
  onPool: boolean;
}

/** The entries of the workspace roots that no lease and no spare names. */
export async function listOrphanDirs(services: Services): Promise<OrphanDir[]> {
  const roots = [{ root: (await findRoots(services)).workspaces, onPool: false }];
  const area = services.hasPool
    ? await services
        .pool()
        .then((pool) => pool.area(POOL_AREA))
        .catch(() => undefined)
    : undefined;
  if (area !== undefined) roots.push({ root: area, onPool: true });
  const entries: OrphanDir[] = [];
  for (const { root, onPool } of roots) {
    const names = ((await unlessMissing(readdir(root))) ?? []).filter(
      (name) => !name.startsWith(".") && name !== "lost+found",
    );
    entries.push(...names.map((name) => ({ dir: join(root, name), onPool })));
  }
  // In this order: a record is written before its directory, and a site passes from spare to lease.
  const spares = await services.spares.list();
  const leases = await services.ledger.list({ cached: true });
  // By name, which is unique, so that a state directory reached by another path does not make orphans of them all.
  const held = new Set([...spares.records.values(), ...leases.records.values()].map(({ site }) => basename(site.dir)));
  return entries.filter(({ dir }) => !held.has(basename(dir)));
}

/** What repository a directory is, by files that point at each other. Git is not asked: it would answer for a parent. */
export async function identifyOrphan(dir: string): Promise<WorkTree | undefined> {
  const dotGit = join(dir, ".git");
  const stats = await unlessMissing(lstat(dotGit));
  if (stats?.isDirectory()) return { kind: "clone", dir, gitDir: dotGit, commonDir: dotGit };
  if (!stats?.isFile() || stats.size > 8192) return undefined;
  const named = /^gitdir: ([^\0]+?)\n?$/.exec(await readFile(dotGit, "utf8"))?.[1];
  const gitDir = named && (await unlessMissing(realpath(resolve(dir, named))));
  if (!gitDir || basename(dirname(gitDir)) !== "worktrees" || (await readRegisteredDir(gitDir)) !== dir)
    return undefined;
  return { kind: "worktree", dir, gitDir, commonDir: dirname(dirname(gitDir)) };
}
