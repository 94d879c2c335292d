import { readdir } from "node:fs/promises";
import { join } from "node:path";
import {
  type KeptItem,
  messageOf,
  type SweepItem,
  type SweepRequest,
  type SweepResult,
  throwIfAborted,
} from "@treelease/resource-contract";
import { mapConcurrently, tryLock, unlessMissing, untilAborted } from "@treelease/system";
import type { Lease } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { examine, inspectOptions } from "./examine.js";
import { listOrphanDirs } from "./orphans.js";
import { tearDown } from "./release.js";
import { followMove } from "./relocate.js";
import { isParked, removeWorkspace } from "./remove.js";
import { attempt, inUse, isIdle, type Why, whyInUse, whyKept } from "./sweep-checks.js";
import { sweepOrphan } from "./sweep-orphan.js";
import { answersTo, askJudge } from "./verdict.js";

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
  if (!dryRun) await clearLitter(services);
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
  const verdict = await untilAborted(askJudge(request, lease), request.signal);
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
  const { ref, mode, site: listed } = held.lease;
  return attempt({ ref, mode, dir: listed.dir, reason }, async () => {
    await followMove(services, held);
    const { lease } = held;
    const { site } = lease;
    const look = async (): Promise<Why | undefined> =>
      (await whyInUse(site.dir, site.id)) ??
      whyKept(
        workTreeOf(site),
        await examine(services, lease, request),
        await inspectOptions(services, lease, request),
      );
    const why = await look();
    if (why || request.dryRun) return why;
    // Teardown may write files of its own.
    const whyNow = lease.needsTeardown ? await tearDown(held, request).then(look) : undefined;
    if (whyNow) return whyNow;
    try {
      return inUse(await removeWorkspace(services, held, request));
    } catch (error) {
      // Past the commit point, the rest is reconcile's to retry and to report.
      if (await isParked(site))
        await held.update({ state: "cleanup_failed", due: reason, reason: "error", detail: messageOf(error) });
      throw error;
    }
  });
}

/** Deletes the temporary files and the lock files of processes that were killed. */
async function clearLitter(services: Services): Promise<void> {
  const { ledger, spares, placed, rescues, stateDir } = services;
  await Promise.all([ledger.store, spares, placed, rescues].map((store) => store.removeAbandonedWrites()));
  const locks = join(stateDir, "locks");
  for (const entry of (await unlessMissing(readdir(locks, { withFileTypes: true }))) ?? []) {
    const path = join(locks, entry.name);
    if (entry.isFile() && (await isIdle(services, path))) await (await tryLock(path))?.release();
  }
}
