import { resolve } from "node:path";
import type { LeaseInfo } from "@treelease/git-provider";
import { type LeaseFate, type ResourceOwner, TreeleaseError } from "@treelease/resource-contract";
import { isRecordId } from "@treelease/system";
import type { FinishLeaseOptions } from "../api.js";
import type { HostContext } from "../context.js";
import { liveIn, workKey } from "../journal/records.js";
import { realPathOf } from "../paths.js";
import { byPrefix, notFound } from "../prefix.js";
import { GIT } from "../providers/registry.js";
import { finish } from "./finish.js";
import { endHolds } from "./holds.js";

type Lease = Pick<LeaseInfo, "ref" | "owner" | "statusId">;

export async function finishLease(
  host: HostContext,
  ref: string,
  options: FinishLeaseOptions = {},
): Promise<LeaseFate[]> {
  const { outcome = "completed" } = options;
  const lease: Lease = (await findGitLease(host, ref)) ?? (await findInHistory(host, ref));
  if ((lease.statusId ?? host.judge.statusId) !== host.judge.statusId) {
    const message = `The lease ${lease.ref} answers to ${JSON.stringify(lease.statusId)}, and only that can end it.`;
    throw new TreeleaseError("resource_unsupported", message, {
      hint: "Finish it in the runtime that acquired it, or in a host with that statusId.",
      reason: "other_judge",
    });
  }
  const owner = { ...lease.owner, executionId: options.executionId ?? lease.owner.executionId };
  const work = await host.journal.works.read(workKey(owner));
  if (owner.executionId !== lease.owner.executionId && !liveIn(work, owner)) {
    throw notFound("live execution of this work", owner.executionId, "treelease history");
  }
  // Each acquisition takes the lease over from the one before, and the ref is all that their callers have.
  if (work && options.executionId === undefined) await endHolds(host, work, owner, outcome);
  return finish(host, owner, { execution: outcome, work: outcome });
}

export async function requireGitLease(host: HostContext, ref: string): Promise<LeaseInfo> {
  const lease = await findGitLease(host, ref);
  if (!lease) throw notFound("lease", ref, "treelease list");
  return lease;
}

async function findGitLease(host: HostContext, ref: string): Promise<LeaseInfo | undefined> {
  const git = await host.providers.git.get();
  const exact = isRecordId(ref) ? await git.get(ref) : undefined;
  if (exact) return exact;
  const { leases, damaged } = await git.list();
  if (typeof ref === "string" && /^\.$|\//.test(ref)) {
    const dir = await realPathOf(resolve(ref));
    return leases.find((lease) => lease.dir === dir && lease.mode !== "shared");
  }
  const match = byPrefix("lease", ref, [...leases.map((lease) => lease.ref), ...damaged.map(({ id }) => id)]);
  return match === undefined ? undefined : git.get(match);
}

/** The contract has no listing, so another provider's lease is known by what the journal saw of it. */
async function findInHistory(host: HostContext, ref: string): Promise<Lease> {
  const owners = new Map<string, ResourceOwner>();
  if (host.providers.types.length > 1) {
    const [executions, works] = await Promise.all([host.journal.executions.list(), host.journal.works.list()]);
    const records = [...executions.records.values()].sort((a, b) => a.startedAt.localeCompare(b.startedAt));
    for (const { owner, workspace } of records) {
      const providers = works.records.get(workKey(owner))?.providers ?? [];
      if (workspace && providers.some((type) => type !== GIT)) owners.set(workspace.ref, owner);
    }
  }
  const match = byPrefix("lease", ref, [...owners.keys()]);
  const owner = match === undefined ? undefined : owners.get(match);
  if (match === undefined || !owner) throw notFound("lease", ref, "treelease list");
  return { ref: match, owner, statusId: undefined };
}
