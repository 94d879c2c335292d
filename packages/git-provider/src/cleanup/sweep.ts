import { lstat, readdir, rmdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import {
  describeInspection,
  findUnpushed,
  type Inspection,
  inspect,
  type UnpushedOptions,
  unregisterWorktree,
  type WorkTree,
} from "@treelease/git";
import {
  type KeptItem,
  messageOf,
  type SweepItem,
  type SweepRequest,
  type SweepResult,
  throwIfAborted,
} from "@treelease/resource-contract";
import {
  findStrays,
  findUsers,
  isRecordId,
  mapConcurrently,
  mountsInside,
  pathExists,
  removeTree,
  tryLock,
  unlessMissing,
} from "@treelease/system";
import { readPlaced } from "../furnish/placed.js";
import { releasePorts } from "../furnish/ports.js";
import type { Lease } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { SITE_ID_DIGITS, workTreeOf } from "../site/site.js";
import { examine, inspectOptions } from "./examine.js";
import { identifyOrphan, listOrphanDirs, type OrphanDir } from "./orphans.js";
import { tearDown } from "./release.js";
import { describeUsers, removeWorkspace } from "./remove.js";
import { answersTo, askJudge } from "./verdict.js";

type Why = Pick<KeptItem, "why" | "detail">;

const IDLE_MS = 86_400_000;

/** Removes what release by owner does not reach, if it is clean and pushed. It never rescues, and never signals. */
export async function sweep(services: Services, request: SweepRequest): Promise<SweepResult> {
  const { dryRun = false } = request;
  const { records, damaged } = await services.ledger.list();
  const leased = await mapConcurrently([...records.values()], 4, async (listed) => {
    if ((await sweepReason(services, listed, request)) === undefined) return undefined;
    return services.ledger.ifFree(listed.ref, (held) => sweepLease(services, held, request)).catch(() => undefined);
  });
  const orphaned = await mapConcurrently(await listOrphanDirs(services), 4, (orphan) =>
    sweepOrphan(services, orphan, damaged.length > 0, request),
  );
  throwIfAborted(request.signal);
  if (!dryRun)
    await Promise.all(
      [services.ledger.store, services.spares, services.placed, services.rescues].map((store) =>
        store.removeAbandonedWrites(),
      ),
    );
  const items = [...leased, ...orphaned].filter((item) => item !== undefined);
  return {
    dryRun,
    removed: items.filter((item) => !("why" in item)),
    kept: items.filter((item): item is KeptItem => "why" in item),
  };
}

async function sweepReason(services: Services, lease: Lease, request: SweepRequest): Promise<string | undefined> {
  if (lease.mode === "shared" || !lease.handedOut || lease.state === "cleanup_failed" || !answersTo(lease, request))
    return undefined;
  const verdict = await askJudge(request, lease);
  if (verdict.kind === "done") return verdict.isWorkDone ? "finished" : undefined;
  return verdict.kind === "unknown" && (await isIdle(services, lease.site.dir)) ? "owner_unknown" : undefined;
}

async function sweepLease(
  services: Services,
  held: HeldLease,
  request: SweepRequest,
): Promise<SweepItem | KeptItem | undefined> {
  const reason = held.current && (await sweepReason(services, held.lease, request));
  if (reason === undefined) return undefined;
  const { lease } = held;
  const { ref, mode, site } = lease;
  const look = async (): Promise<Why | undefined> =>
    (await whyInUse(site.dir, site.id)) ??
    whyKept(workTreeOf(site), await examine(services, lease, request), await inspectOptions(services, lease, request));
  return attempt({ ref, mode, dir: site.dir, reason }, async () => {
    const why = await look();
    if (why || request.dryRun) return why;
    // Teardown may write files of its own.
    const whyNow = lease.needsTeardown ? await tearDown(held, request).then(look) : undefined;
    const latecomers = whyNow ? [] : await removeWorkspace(services, held, request);
    return latecomers.length > 0 ? { why: "in_use", detail: describeUsers(latecomers) } : whyNow;
  });
}

async function sweepOrphan(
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
    const inUse = mounted === undefined ? await whyInUse(dir, id) : unreadable(`Something is mounted at ${mounted}.`);
    if (inUse) return inUse;
    const tree = await identifyOrphan(dir);
    if (!tree && (await readdir(dir)).length > 0) return unreadable("It is not a git work tree.");
    const why =
      tree &&
      (await whyKept(
        tree,
        await inspect(tree, { start: "HEAD", untouched: await readPlaced(services, { id }), signal }),
        { signal },
      ));
    if (why || dryRun) return why;
    // A record that was being renamed, in a take-over, can be missed by one listing.
    if (!(await listOrphanDirs(services)).some((orphan) => orphan.dir === dir))
      return { why: "in_use", detail: "It has a lease now." };

    if (onPool) await (await services.pool()).delete(dir);
    else await (tree ? removeTree(dir, { within: dirname(dir) }) : rmdir(dir));
    if (tree?.kind === "worktree") await unregisterWorktree(tree);
    if (isRecordId(id)) await Promise.all([releasePorts(services, id, undefined), services.placed.remove(id)]);
    return undefined;
  }).finally(lock.release);
}

/** One workspace's failure never stops the pass. */
async function attempt(item: SweepItem, remove: () => Promise<Why | undefined>): Promise<SweepItem | KeptItem> {
  return {
    ...item,
    ...(await remove().catch((error: unknown) => ({ why: "cleanup_failed", detail: messageOf(error) }))),
  };
}

async function whyInUse(dir: string, marker: string): Promise<Why | undefined> {
  const [users, own] = await Promise.all([findUsers(dir), findStrays({ marker })]);
  const all = users.length > 0 ? users : own;
  return all.length > 0 ? { why: "in_use", detail: describeUsers(all) } : undefined;
}

async function whyKept(tree: WorkTree, inspection: Inspection, options: UnpushedOptions): Promise<Why | undefined> {
  if (inspection.state === "unknown") return unreadable(inspection.reason);
  if (inspection.state === "unsaved") {
    return {
      why: inspection.onlyCommits ? "unpushed" : "uncommitted",
      detail: `It holds ${describeInspection(inspection)}.`,
    };
  }
  const unpushed = (await pathExists(tree.dir)) ? await findUnpushed(tree, options) : 0;
  return unpushed > 0
    ? { why: "unpushed", detail: `${unpushed} commit(s) on HEAD are on no remote-tracking branch.` }
    : undefined;
}

function unreadable(detail: string): Why {
  return { why: "unreadable", detail };
}

async function isIdle(services: Services, dir: string): Promise<boolean> {
  const stats = await unlessMissing(lstat(dir)).catch(() => undefined);
  return stats !== undefined && services.now() - stats.mtimeMs >= IDLE_MS;
}
