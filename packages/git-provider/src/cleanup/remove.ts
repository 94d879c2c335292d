import { rename } from "node:fs/promises";
import { dirname } from "node:path";
import { unregisterWorktree } from "@treelease/git";
import { findHolders, hasErrno, makeDir, type ProcessEntry, pathExists } from "@treelease/system";
import { releasePorts } from "../furnish/ports.js";
import type { HeldLease } from "../ledger/ledger.js";
import { dropUnfinishedRescue } from "../rescue/save.js";
import type { Services } from "../services.js";
import { eraseSite, parkedTreeOf, type Site, workTreeOf } from "../site/site.js";
import { recycleTree, salvagePristine } from "../spares/recycle.js";
import { type CleanupOptions, grantedEnv } from "./examine.js";

/**
 * Removes a workspace that has been found safe to remove, and drops its lease. Returns the processes that came in since
 * it was examined, for whom it stays.
 */
export async function removeWorkspace(
  services: Services,
  held: HeldLease,
  options: CleanupOptions & { recycle?: { isTouched: boolean } | undefined },
): Promise<ProcessEntry[]> {
  const { lease } = held;
  const { site } = lease;
  const latecomers = await park(site);
  if (latecomers.length > 0) return latecomers;
  const salvage = (): Promise<boolean> =>
    salvagePristine(site).then(
      () => true,
      () => false,
    );
  if (options.recycle && (await isParked(site)) && (await salvage())) {
    await unregisterWorktree(workTreeOf(site));
    await recycleTree(services, lease, { ...options.recycle, hostEnv: grantedEnv(lease.policy, options) });
  }
  await dropWithSite(services, held);
  return [];
}

/**
 * Moving a tree to scratch is the commit point of its removal: nobody can find it by its path any more, and no crash
 * leaves half of it there. Returns the processes that use it, for whom it is put back.
 */
export async function park(site: Pick<Site, "dir" | "scratch" | "onPool">): Promise<ProcessEntry[]> {
  // The pool deletes a root in one step.
  if (site.onPool) return findHolders(site.dir);
  if (!(await pathExists(site.dir))) return [];
  const place = await moveToScratch(site);
  // A working directory and an open file follow a rename.
  const users = await findHolders(place);
  if (users.length > 0) await rename(place, site.dir);
  return users;
}

/** A full disk may have no block for a new folder, or even for a name. The tree must go all the same. */
async function moveToScratch({ dir, scratch }: Pick<Site, "dir" | "scratch">): Promise<string> {
  for (const place of [parkedTreeOf({ scratch }), scratch]) {
    try {
      await makeDir(dirname(place));
      await rename(dir, place);
      return place;
    } catch (error) {
      if (!hasErrno(error, "ENOSPC", "EDQUOT")) throw error;
    }
  }
  return dir;
}

/** Whether a removal got past its commit point. */
export async function isParked(site: Site): Promise<boolean> {
  return (await pathExists(parkedTreeOf(site))) && !(await pathExists(site.dir));
}

/** Deletes whatever is left of a lease, its record last. */
export async function dropWithSite(services: Services, held: HeldLease): Promise<void> {
  const { site, data, handedOut } = held.lease;
  await eraseSite(services, site);
  await dropUnfinishedRescue(services, held.lease);
  if (data.ports || !handedOut) await releasePorts(services, site.id, data.ports);
  await held.drop();
}

export function describeUsers(users: readonly Pick<ProcessEntry, "pid" | "name">[]): string {
  const named = users.slice(0, 5).map(({ pid, name }) => `${name} (${pid})`);
  return `It is in use by ${named.join(", ")}${users.length > named.length ? " and others" : ""}.`;
}
