import { findBranchUser } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { pathExists } from "@treelease/system";
import type { Start } from "../checkout/start.js";
import { askJudge, isFinished } from "../cleanup/verdict.js";
import type { Lease } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import { type LeaseRequest, tenureOf } from "./request.js";
import { reuseLease } from "./reuse.js";

/**
 * Settles who has the branch. If it is a finished Work's workspace, that lease becomes this one, with its directory,
 * commits and edits. If it is anyone else's, this throws. Call it under the branch's lock.
 */
export async function takeOverBranch(
  request: LeaseRequest,
  held: HeldLease,
  branch: NonNullable<Start["branch"]>,
): Promise<Lease | undefined> {
  const holder = await findHolder(request, branch);
  if (!holder) return undefined;
  // Asked before its lock is waited for, which a live holder's setup could keep for long.
  await assertTakeable(request, holder, branch.name);
  const options = { signal: request.signal, timeoutMs: request.config.lockTimeoutMs };
  const previous = await request.services.ledger.withLock(holder.ref, options, async (old) => {
    if (old.current?.site.id !== holder.site.id) return undefined;
    await assertTakeable(request, old.lease, branch.name);
    // First, so that a workspace which cannot be reused stays whose it was.
    const lease = await reuseLease(
      request,
      { ...old.lease, owner: request.owner, earlierExecutions: [], branch: branch.name },
      "taken_over",
    );
    await held.inherit(old, tenureOf(request));
    return lease;
  });
  if (!previous) return takeOverBranch(request, held, branch);
  return { ...previous, data: { ...previous.data, branch: branch.name, takenOverFrom: holder.ref } };
}

async function findHolder(
  { services, mode, git, checkout }: LeaseRequest,
  branch: NonNullable<Start["branch"]>,
): Promise<Lease | undefined> {
  const leases = async (): Promise<Lease[]> => [...(await services.ledger.list({ cached: true })).records.values()];
  if (mode === "clone") {
    return (await leases()).find(
      (lease) => lease.mode === mode && lease.site.commonDir === checkout.commonDir && lease.branch === branch.name,
    );
  }
  const dir = branch.from === "local" ? await findBranchUser(git, checkout.commonDir, branch.name) : undefined;
  if (dir === undefined) return undefined;
  const holder = (await leases()).find(({ site }) => site.kind === "worktree" && site.dir === dir);
  if (holder) return holder;
  throw new TreeleaseError("resource_unavailable", `The branch '${branch.name}' is already checked out at '${dir}'.`, {
    hint: "Switch that work tree to another branch, ask for another branch, or use mode clone.",
    reason: "branch_busy",
  });
}

async function assertTakeable(request: LeaseRequest, holder: Lease, branch: string): Promise<void> {
  const obstacle = await findObstacle(request, holder);
  if (obstacle === undefined) return;
  const whose = holder.owner.scopeId === request.scopeId ? `Work ${holder.owner.workId}` : "a Work of another scope";
  throw new TreeleaseError(
    "resource_unavailable",
    `The branch ${branch} is checked out in the workspace of ${whose} (${holder.ref}), ${obstacle}.`,
    {
      hint: "Wait until that workspace is released, or ask for another branch.",
      reason: "branch_busy",
    },
  );
}

async function findObstacle(
  { scopeId, mode, sandboxed, judge, checkout }: LeaseRequest,
  holder: Lease,
): Promise<string | undefined> {
  if (holder.owner.scopeId !== scopeId) return "and nothing is taken over across scopes";
  if (holder.statusId !== undefined && holder.statusId !== judge?.statusId)
    return "which answers to another status source";
  const verdict = judge ? await askJudge(judge, holder) : ({ kind: "unknown" } as const);
  if (!isFinished(holder, verdict)) return "which is live";
  if (holder.mode !== mode) return `which is a ${holder.mode} workspace`;
  if (holder.sandboxed !== sandboxed) return "which has another sandbox setting";
  if (holder.site.checkout !== checkout.dir) return "which belongs to another checkout";
  if (!holder.handedOut || !(await pathExists(holder.site.dir))) return "which is being cleaned up";
  return undefined;
}
