import { rm } from "node:fs/promises";
import { type Inspection, saveBranch } from "@treelease/git";
import { isTreeleaseError, type LeaseFate, messageOf, throwIfAborted } from "@treelease/resource-contract";
import {
  findStrays,
  findUsers,
  identifyProcess,
  type ProcessEntry,
  type StrayOptions,
  stopStrays,
  vacate,
} from "@treelease/system";
import { leaseEnv } from "../furnish/env.js";
import { setupStampOf } from "../furnish/setup.js";
import { fateOf } from "../ledger/info.js";
import type { Lease } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import { rescueWorkspace } from "../rescue/save.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { assessForRecycling } from "../spares/recycle.js";
import { type CleanupOptions, cleanupCall, examine, summarizeInspection } from "./examine.js";
import { discountPublished } from "./published.js";
import { describeUsers, dropWithSite, isParked, removeWorkspace } from "./remove.js";
import { runTeardown } from "./teardown.js";

/** Why a workspace that is due for removal stays. */
interface Hold {
  reason: "in_use" | "unsaved" | "unknown";
  detail: string;
  inspection?: Inspection;
}

/** Where a removed workspace's work went. */
interface Removal {
  rescueId: string | undefined;
  savedBranch?: string | undefined;
}

/** How long an unattended pass waits before it looks again. Every other failure is retried on each pass. */
const RETRY_AFTER_MS: Record<string, number> = {
  in_use: 15_000,
  unsaved: 600_000,
  unknown: 60_000,
  teardown_failed: 60_000,
};

/** Ends a lease that is due: its workspace is rescued and removed, or kept. A failure is recorded, not thrown. */
export async function releaseLease(
  services: Services,
  held: HeldLease,
  due: string,
  options: CleanupOptions,
): Promise<LeaseFate> {
  const record = async (changes: Partial<Lease> & { reason: string }): Promise<LeaseFate> => {
    const next = { ...held.lease, ...changes, due, nextTryAt: services.now() + (RETRY_AFTER_MS[changes.reason] ?? 0) };
    const isNews =
      next.nextTryAt > services.now() ||
      (["state", "reason", "detail"] as const).some((field) => next[field] !== held.lease[field]);
    // On a full disk the record may not be writable. The next pass then comes to the same end.
    if (isNews) await held.save(next).catch(() => {});
    return fateOf(next);
  };
  const { lease } = held;
  try {
    const outcome = await release(services, held, options);
    if ("reason" in outcome) {
      const { reason, detail, inspection } = outcome;
      return await record({
        state: "retained",
        reason,
        detail,
        ...(inspection && { unsaved: summarizeInspection(services, inspection) }),
      });
    }
    const { rescueId, savedBranch } = outcome;
    const saved = savedBranch && { detail: `Its commits are on the checkout's branch ${savedBranch}.` };
    return fateOf(
      { ...lease, rescueId },
      { fate: lease.mode === "shared" ? "released" : "removed", reason: due, ...saved },
    );
  } catch (error) {
    throwIfAborted(options.signal);
    const reason = isTreeleaseError(error) && error.reason === "teardown_failed" ? error.reason : "error";
    return record({ state: "cleanup_failed", reason, detail: messageOf(error) });
  }
}

/** Clears away a workspace that was never handed out. No signal: an aborted request must still clean up. */
export function abandonLease(services: Services, held: HeldLease, { hostEnv }: CleanupOptions): Promise<LeaseFate> {
  return releaseLease(services, held, "partial", { hostEnv });
}

async function release(services: Services, held: HeldLease, options: CleanupOptions): Promise<Hold | Removal> {
  const { site, handedOut, policy, needsTeardown } = held.lease;
  const strays: StrayOptions = { marker: site.id, everyUserOf: policy.stopStrays === "all" ? site.dir : undefined };
  if (site.kind === "checkout" || !handedOut || (await isParked(site))) {
    // A killed holder's git or setup may still be writing.
    if (site.kind !== "checkout") await stopStrays(strays);
    // What a half-run setup left may be more than teardown can cope with, and must not block the next attempt.
    if (!handedOut) await tearDown(held, options).catch(() => {});
    const { rescueId } = held.lease;
    await dropWithSite(services, held);
    return { rescueId };
  }

  if (needsTeardown) {
    // Teardown needs the lease's own services running, and must not take them from a workspace that is going to stay.
    const others = await findOtherUsers(site.dir, strays);
    if (others.length > 0) return inUse(others);
    const early = await examine(services, held.lease, options);
    const hold =
      holdFor(early, held.lease) && holdFor(await discountPublished(services, held.lease, early, options), held.lease);
    if (hold) return hold;
    await tearDown(held, options);
  }

  const users = await vacate(site.dir, strays);
  if (users.length > 0) return inUse(users);
  const [{ inspection: examined, savedBranch }, recycle] = await Promise.all([
    examineAndSaveBranch(services, held.lease, options),
    assessForRecycling(services, held.lease),
  ]);
  const inspection = await discountPublished(services, held.lease, examined, options);
  const hold = holdFor(inspection, held.lease);
  if (hold) return hold;

  if (inspection.state === "unsaved" && policy.onUnsaved === "rescue") {
    try {
      await rescueWorkspace(services, held, inspection, options);
    } catch (error) {
      throwIfAborted(options.signal);
      return { reason: "unsaved", detail: `Its unsaved work could not be rescued: ${messageOf(error)}`, inspection };
    }
  }
  const { rescueId } = held.lease;
  const latecomers = await removeWorkspace(services, held, {
    ...options,
    // While the remote was being asked, anything may have been written.
    recycle:
      recycle && inspection.state === "clean" ? { isTouched: recycle.isTouched || inspection !== examined } : undefined,
  });
  return latecomers.length > 0 ? inUse(latecomers) : { rescueId, savedBranch };
}

export async function tearDown(held: HeldLease, options: CleanupOptions): Promise<void> {
  const { site, policy, needsTeardown } = held.lease;
  if (!needsTeardown) return;
  // Whatever comes of it, a later attempt in this workspace has to run setup again.
  await rm(setupStampOf(site), { force: true });
  await runTeardown(site, policy, leaseEnv(held.lease), options);
  await held.update({ needsTeardown: false });
}

/** A worktree's branch outlives it. A clone's does only once it is in the checkout. */
async function examineAndSaveBranch(
  services: Services,
  lease: Lease,
  options: CleanupOptions,
): Promise<{ inspection: Inspection; savedBranch?: string }> {
  const { site, branch, ref, mergeTarget } = lease;
  const inspection = await examine(services, lease, options);
  if (site.kind !== "clone" || branch === undefined || inspection.state !== "unsaved" || inspection.commits === 0)
    return { inspection };
  if (lease.policy.onUnsaved === "keep" && !inspection.onlyCommits) return { inspection };
  const savedBranch = await saveBranch(workTreeOf(site), {
    ...cleanupCall(lease, options),
    branch,
    survivor: site.commonDir,
    fallbackBranch: `${branch}-${ref}`,
    base: mergeTarget,
  });
  return savedBranch === undefined
    ? { inspection }
    : { inspection: await examine(services, lease, options), savedBranch };
}

/** In this order, so that a short-lived child of the lease's own is found to be its own, or to be gone. */
async function findOtherUsers(dir: string, strays: StrayOptions): Promise<ProcessEntry[]> {
  const users = await findUsers(dir);
  const own = new Set((users.length > 0 ? await findStrays(strays) : []).map(({ pid }) => pid));
  const others = users.filter(({ pid }) => !own.has(pid));
  const running = await Promise.all(others.map(({ pid }) => identifyProcess(pid)));
  return others.filter((_, index) => running[index]);
}

function holdFor(inspection: Inspection, { policy }: Lease): Hold | undefined {
  if (inspection.state === "unknown") return { reason: "unknown", detail: inspection.reason, inspection };
  if (inspection.state === "clean" || policy.onUnsaved !== "keep") return undefined;
  return { reason: "unsaved", detail: "It holds unsaved work, and onUnsaved is keep.", inspection };
}

function inUse(users: Parameters<typeof describeUsers>[0]): Hold {
  return { reason: "in_use", detail: describeUsers(users) };
}
