import { link, rename, stat, unlink } from "node:fs/promises";
import { join } from "node:path";
import { moveIndex } from "@treelease/git";
import type { Env } from "@treelease/resource-contract";
import { acquireLock, isTouched, withLock, writeStamp } from "@treelease/system";
import type { Lease } from "../ledger/lease.js";
import type { Services } from "../services.js";
import { spareBytesOnDisk } from "../site/room.js";
import { parkedTreeOf, planSite, type Site, workTreeOf } from "../site/site.js";
import { indexOf } from "../site/tree.js";
import { discardSpare } from "./discard.js";
import { scrubTree } from "./scrub.js";
import {
  draftSpare,
  type HeldSpare,
  isUsable,
  listSlot,
  type Spare,
  saveSpare,
  spareLockOf,
  stampOf,
} from "./store.js";
import { seal } from "./verify.js";

// A recycled tree is made of the files that nobody has touched since we wrote them, and of the index that we wrote
// with them. Its last owner's index, admin directory and every inode that they changed are thrown away.

/** Keeps what recycling will need: the index as it is now, and the time. Git replaces an index by renaming, so a link will do. */
export async function markPristine(site: Site): Promise<void> {
  const { gitDir } = workTreeOf(site);
  try {
    await link(join(gitDir, "index"), pristineIndexOf(site));
    await writeStamp(pristineStampOf(site));
  } catch {
    // Without hard links the tree is simply removed in the end.
  }
}

/** Whether a tree is wanted as a spare and, if so, whether anything in it was touched. It runs beside the inspector. */
export async function assessForRecycling(
  services: Services,
  lease: Lease,
): Promise<{ isTouched: boolean } | undefined> {
  const { recycle, site, policy } = lease;
  try {
    if (!recycle || (await countSlot(services, recycle.slot)) >= policy.spares) return undefined;
    const [index, stamp, roomBytes] = await Promise.all([
      stat(pristineIndexOf(site)),
      stat(pristineStampOf(site)),
      spareBytesOnDisk(services, policy.disk),
    ]);
    if (index.mtimeMs > stamp.mtimeMs || roomBytes < 0) return undefined;
    return { isTouched: await isTouched(site.dir, pristineStampOf(site)) };
  } catch {
    return undefined;
  }
}

/** Takes from the admin directory, before it goes, what recycling needs. */
export async function salvagePristine(site: Site): Promise<void> {
  await Promise.all([
    moveIndex(pristineIndexOf(site), indexOf({ site })),
    moveIndex(pristineStampOf(site), stampOf({ site })),
  ]);
}

/** Makes a parked, unregistered tree a spare under a new name. If it cannot be one, it is left parked or deleted. */
export async function recycleTree(
  services: Services,
  lease: Lease,
  options: { isTouched: boolean; hostEnv: Env },
): Promise<void> {
  const held = await enlist(services, lease);
  if (!held) return;
  const { spare } = held;
  try {
    await rename(lease.site.scratch, spare.site.scratch);
    await unlink(join(parkedTreeOf(spare.site), ".git"));
    if (options.isTouched) await scrubTree(services, spare, lease.recycle?.sparse, options.hostEnv);
    await seal(services, spare);
    await saveSpare(services, { ...spare, isReady: true });
    await held.lock.release();
  } catch {
    return discardSpare(services, held);
  }
  if ((await countSlot(services, spare.slot)) >= lease.policy.spares) services.background.cancel(spare.slot);
}

/** Takes a place in the slot, so that workspaces released together do not all become spares. */
async function enlist(services: Services, { recycle, site, policy, data }: Lease): Promise<HeldSpare | undefined> {
  if (!recycle || data.commit === undefined) return undefined;
  const next = await planSite(services, { dir: site.checkout, commonDir: site.commonDir }, site);
  const written = { commit: data.commit, treeKey: recycle.treeKey };
  const spare = await draftSpare(
    services,
    { site: next, slot: recycle.slot, origin: "recycled", disk: policy.disk },
    written,
  );
  return withLock(services.lockPath("enlist", recycle.slot), {}, async () => {
    if ((await countSlot(services, recycle.slot)) >= policy.spares) return undefined;
    const lock = await acquireLock(spareLockOf(services, spare));
    return saveSpare(services, spare).then(
      () => ({ spare, lock }),
      () => lock.release().then(() => undefined),
    );
  });
}

/** Ready spares, and trees that are about to be. One that is still being checked out is cheaper to cancel than to wait for. */
async function countSlot(services: Services, slot: string): Promise<number> {
  const counts = (spare: Spare): Promise<boolean> =>
    isUsable(services, { ...spare, isReady: spare.isReady || spare.origin === "recycled" });
  return (await Promise.all((await listSlot(services, slot)).map(counts))).filter(Boolean).length;
}

function pristineIndexOf(site: Site): string {
  return join(workTreeOf(site).gitDir, "treelease-index");
}

function pristineStampOf(site: Site): string {
  return join(workTreeOf(site).gitDir, "treelease-stamp");
}
