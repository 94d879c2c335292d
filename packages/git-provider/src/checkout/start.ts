import { listRemoteRefs } from "@treelease/git";
import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import type { Job } from "../job.js";
import { type Base, type BaseRequest, resolveBase } from "./base.js";
import type { Facts } from "./facts.js";
import { knownBaseBranch, remoteRequest, trackingRef, trackingRefspec } from "./remote.js";

/** Where a new workspace starts. */
export interface Start {
  commit: string;
  base: Base;
  /** The ref that finished work gets merged into, by which a squash merge is recognised. */
  mergeTarget: string | undefined;
  /** Absent for a detached HEAD. */
  branch: { name: string; from: "local" | "remote" | "base" } | undefined;
}

/** Chooses the branch's own commit if the checkout or the remote has the branch, and else the base. */
export async function resolveStart(
  job: Job,
  facts: Facts,
  request: BaseRequest & { branch: string | undefined },
): Promise<Start> {
  const { branch: name } = request;
  const parents = (name ?? "")
    .split("/")
    .flatMap((_, depth, parts) => (depth === 0 ? [] : [parts.slice(0, depth).join("/")]));
  const base = await resolveBase(job, facts, {
    ...request,
    // As a pattern, a refspec may match nothing; an exact one would fail the whole fetch.
    alsoFetch: name === undefined ? [] : [trackingRefspec(job, `${name}*`)],
    alsoResolve:
      name === undefined ? [] : [trackingRef(job, name), ...[name, ...parents].map((each) => `refs/heads/${each}`)],
  });
  const baseBranch = base.branch ?? knownBaseBranch(job, facts);
  const mergeTarget = facts.hasRemote && baseBranch !== undefined ? trackingRef(job, baseBranch) : undefined;
  if (name === undefined) return { commit: base.commit, base, mergeTarget, branch: undefined };

  const blocker = parents.find((parent) => base.commits.has(`refs/heads/${parent}`));
  if (blocker !== undefined) throw blockedBranchError(name, blocker);
  const local = base.commits.get(`refs/heads/${name}`);
  if (!local && facts.hasRemote && name.startsWith(`${job.config.remote}/`)) {
    throw new TreeleaseError(
      "resource_invalid",
      `A branch named ${name} would hide the remote's branch of that name.`,
      {
        hint: `Ask for the branch ${name.slice(job.config.remote.length + 1)}, or give ${name} as the base.`,
      },
    );
  }
  const tracked = local ? undefined : base.commits.get(trackingRef(job, name));
  const remote = tracked && base.fetched && (await wasDeleted(job, name)) ? undefined : tracked;
  const from = local ? "local" : remote ? "remote" : "base";
  if (request.base !== undefined && from !== "base") {
    job.log(`The branch ${name} exists, so it stays at its own commit and does not start from ${request.base}.\n`);
  }
  return { commit: local ?? remote ?? base.commit, base, mergeTarget, branch: { name, from } };
}

/** We never prune, so a remote-tracking branch can outlast its branch, as it does once a pull request is merged. */
async function wasDeleted(job: Job, branch: string): Promise<boolean> {
  const found = await listRemoteRefs(job.git, remoteRequest(job), [`refs/heads/${branch}`]).catch(() =>
    throwIfAborted(job.signal),
  );
  if (!found || found.size > 0) return false;
  job.log(`${job.config.remote} no longer has the branch ${branch}, so it starts anew.\n`);
  return true;
}

export function blockedBranchError(branch: string, blocker: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `The branch ${branch} cannot exist beside the branch ${blocker}.`, {
    hint: `Rename ${blocker}, or choose another branch or branchTemplate.`,
  });
}
