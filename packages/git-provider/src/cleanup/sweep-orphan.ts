import { lstat, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { inspect, unregisterWorktree, type WorkTree } from "@treelease/git";
import type { KeptItem, SweepItem, SweepRequest } from "@treelease/resource-contract";
import {
  isRecordId,
  mountsInside,
  type ProcessEntry,
  randomId,
  removeTree,
  tryLock,
  withLock,
} from "@treelease/system";
import { readPlaced } from "../furnish/placed.js";
import { releasePorts } from "../furnish/ports.js";
import type { Services } from "../services.js";
import { findRoots, SITE_ID_DIGITS } from "../site/site.js";
import { identifyOrphan, listOrphanDirs, type OrphanDir } from "./orphans.js";
import { park } from "./remove.js";
import { attempt, inUse, isIdle, unreadable, whyInUse, whyKept } from "./sweep-checks.js";

/** With its lease went the name of its base, so squash merges are looked for in the usual one. */
const ORPHAN_BASE = "refs/remotes/origin/HEAD";

/** A directory that no lease holds gets the same look as any other, once it has been idle for a day. */
export async function sweepOrphan(
  services: Services,
  { dir, onPool }: OrphanDir,
  isLedgerDamaged: boolean,
  { dryRun, signal }: SweepRequest,
): Promise<SweepItem | KeptItem | undefined> {
  const lock = (await isIdle(services, dir)) ? await tryLock(services.lockPath("orphan", dir)) : undefined;
  if (!lock) return undefined;
  const id = basename(dir).slice(-SITE_ID_DIGITS);
  return attempt({ ref: basename(dir), mode: "orphan", dir, reason: "orphan" }, async () => {
    if (isLedgerDamaged) return unreadable("The ledger has a damaged record, which may be its lease.");
    if (!(await lstat(dir)).isDirectory()) return unreadable("It is not a folder.");
    const [mounted] = await mountsInside(dir);
    const busy = mounted === undefined ? await whyInUse(dir, id) : unreadable(`Something is mounted at ${mounted}.`);
    if (busy) return busy;
    const tree = await identifyOrphan(dir);
    if (!tree && (await readdir(dir)).length > 0) return unreadable("It is not a git work tree.");
    const options = { start: "HEAD", base: ORPHAN_BASE, untouched: await readPlaced(services, { id }), signal };
    const why = tree && (await whyKept(tree, await inspect(tree, options), options));
    if (why || dryRun) return why;
    // A record that was being renamed, in a take-over, can be missed by one listing.
    if (!(await listOrphanDirs(services)).some((orphan) => orphan.dir === dir))
      return { why: "in_use", detail: "It has a lease now." };

    const latecomers = await removeOrphan(services, { dir, onPool }, tree);
    if (latecomers.length === 0 && isRecordId(id))
      await Promise.all([releasePorts(services, id, undefined), services.placed.remove(id)]);
    return inUse(latecomers);
  }).finally(lock.release);
}

/** Through scratch, as half a tree would pass for edited for ever. The lock keeps reconcile from clearing it meanwhile. */
async function removeOrphan(
  services: Services,
  orphan: OrphanDir,
  tree: WorkTree | undefined,
): Promise<ProcessEntry[]> {
  const [roots, name] = [await findRoots(services), randomId(SITE_ID_DIGITS)];
  const scratch = join(roots.scratch, name);
  return withLock(services.lockPath("spare", name), {}, async () => {
    const latecomers = await park({ ...orphan, scratch });
    if (latecomers.length > 0) return latecomers;
    if (orphan.onPool) await (await services.pool()).delete(orphan.dir);
    else await removeTree(orphan.dir, { within: roots.workspaces });
    if (tree?.kind === "worktree") await unregisterWorktree(tree);
    await removeTree(scratch, { within: roots.scratch });
    return [];
  });
}
