import { guardedGit, snapshotLooseFiles } from "@treelease/git";
import { messageOf, TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { pathExists } from "@treelease/system";
import { looseFileOptions } from "../cleanup/examine.js";
import { correctRecord } from "../cleanup/handed-out.js";
import { releaseLease } from "../cleanup/release.js";
import { belongsToWork } from "../config/modes.js";
import type { Lease } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import { mendClone } from "../site/clone.js";
import { workTreeOf } from "../site/site.js";
import { type LeaseRequest, tenureOf } from "./request.js";

const MAX_EARLIER_EXECUTIONS = 64;

/** Clears away a lease that cannot be reused: one that a crash left half made or half removed, or whose directory is gone. */
export async function clearUnusable(request: LeaseRequest, held: HeldLease): Promise<void> {
  if (!held.current) return;
  assertSameTerms(held.lease, request);
  await correctRecord(request.services, held);
  if (held.lease.handedOut && (await pathExists(held.lease.site.dir))) return;
  const { fate, detail, rescueId } = await releaseLease(request.services, held, "missing", {
    hostEnv: request.env,
    signal: request.signal,
  });
  if (rescueId) request.log(`What the last workspace still held is in the rescue ${rescueId}.\n`);
  if (!held.current) return;
  throw new TreeleaseError(
    "resource_unavailable",
    `This owner's last workspace is not usable, and is ${fate === "kept" ? "kept" : "not cleared yet"}: ${detail}`,
    {
      hint: "Mend that and acquire again, or settle it with treelease review list.",
    },
  );
}

export function assertSameTerms(lease: Lease, { sandboxed, judge }: Pick<LeaseRequest, "sandboxed" | "judge">): void {
  if (lease.sandboxed !== sandboxed) {
    const [was, is] = lease.sandboxed ? ["for", "outside"] : ["outside", "for"];
    throw new TreeleaseError(
      "resource_unsupported",
      `The lease ${lease.ref} was made ${was} a sandbox, and cannot be used ${is} one.`,
      {
        hint: "Ask with the same sandbox setting as before, or use another work id.",
      },
    );
  }
  if (judge && lease.statusId !== undefined && lease.statusId !== judge.statusId) {
    throw new TreeleaseError(
      "resource_invalid",
      `The lease ${lease.ref} of this owner answers to another status source, ${lease.statusId}.`,
      {
        hint: "Acquire it through that runtime, or use another scope or work id.",
      },
    );
  }
}

/** The same workspace for another attempt. Nothing in it is reset. */
export async function reuseLease(
  request: LeaseRequest,
  lease: Lease,
  method: "reused" | "taken_over" = "reused",
): Promise<Lease> {
  const { owner, params, log } = request;
  const { site, branch } = lease;
  if (site.kind === "clone") await mendClone(site);
  const inherited = await countInherited(request, lease);
  if (params.branch !== undefined && params.branch !== branch)
    log(`This Work already has a workspace, on ${branch}; it does not switch to ${params.branch}.\n`);
  if (inherited) log(`It has ${inherited} uncommitted path(s) from earlier attempts.\n`);

  const how = method === "reused" ? "reused" : "taken over";
  const summary = branch === undefined ? lease.summary : `${site.kind} on branch ${branch}, ${how}`;
  log(`${summary}\n`);
  const earlier = new Set([...lease.earlierExecutions, lease.owner.executionId]);
  earlier.delete(owner.executionId);
  return {
    ...lease,
    ...tenureOf(request),
    statusId: request.judge?.statusId ?? lease.statusId,
    earlierExecutions: [...earlier].slice(-MAX_EARLIER_EXECUTIONS),
    summary,
    data: { ...lease.data, method, reused: true, fetched: false, stale: undefined, inherited },
  };
}

/** Also proves that the directory is still the repository that we made. */
async function countInherited(request: LeaseRequest, { site, mode, ref }: Lease): Promise<number | undefined> {
  const tree = workTreeOf(site);
  try {
    if (!belongsToWork(mode)) return await guardedGit(tree, request).then(() => undefined);
    return Object.keys(
      await snapshotLooseFiles(tree, await looseFileOptions(request.services, site, request.config, request)),
    ).length;
  } catch (error) {
    throwIfAborted(request.signal);
    throw new TreeleaseError(
      "resource_unavailable",
      `The workspace of ${ref} at ${site.dir} cannot be reused: ${messageOf(error)}`,
      {
        hint: "Nothing in it was changed. Mend its .git, or finish the lease and use another work id.",
        permanent: true,
        cause: error,
      },
    );
  }
}
