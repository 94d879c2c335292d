import {
  askDefaultBranch,
  fetchRefspecs,
  GitError,
  listRemoteRefs,
  type RemoteRequest,
  resolveCommits,
} from "@treelease/git";
import { isTreeleaseError, messageOf, TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { digestOf, withLock } from "@treelease/system";
import type { GitParams } from "../api.js";
import type { Job } from "../job.js";
import type { Facts } from "./facts.js";

export type FetchPolicy = NonNullable<GitParams["fetch"]>;

/** Whether the remote answered and, if not, why. */
export interface Freshness {
  fetched: boolean;
  stale?: string | undefined;
}

/** Runs something that needs the remote, as far as the policy allows and as strictly as it demands. */
export async function askRemote(
  job: Job,
  facts: Facts,
  policy: FetchPolicy,
  ask: () => Promise<unknown>,
): Promise<Freshness> {
  const { remote, namesRemote } = job.config;
  if (!facts.hasRemote && namesRemote) {
    throw new TreeleaseError("resource_invalid", `The checkout ${job.checkout.dir} has no remote named ${remote}.`, {
      hint: "Add the remote, or correct remote in the config.",
    });
  }
  if (!facts.hasRemote) return { fetched: false, stale: `no remote named ${remote}` };
  if (policy === "never") return { fetched: false, stale: "not fetched, as requested" };
  try {
    await ask();
    return { fetched: true };
  } catch (error) {
    throwIfAborted(job.signal);
    if (isTreeleaseError(error, "resource_invalid") || isTreeleaseError(error, "resource_exhausted")) throw error;
    const why = messageOf(error).replace(/^git [\w-]+ failed: (fatal: )?/, "");
    if (policy === "try") return { fetched: false, stale: `couldn't fetch: ${why.split("\n")[0]}` };
    throw new TreeleaseError("resource_unavailable", `Couldn't fetch from ${remote}: ${why}`, {
      hint: 'Check the remote and its credentials, or ask with fetch: "try" (--fetch try) to start from what the checkout has.',
      reason: "fetch_failed",
      cause: error,
    });
  }
}

/** The base branch as far as it is known without asking the remote. */
export function knownBaseBranch(job: Job, facts: Facts): string | undefined {
  return job.config.baseBranch ?? job.services.defaultBranches.get(remoteKey(job, facts)) ?? facts.defaultBranch;
}

/**
 * Fetches the base branch, following a default branch that was renamed. Where a killed git has left the tracking ref
 * locked, the lock is not ours to remove: the objects have arrived all the same, and their commit is returned.
 */
export async function fetchBaseBranch(
  job: Job,
  facts: Facts,
  alsoRefspecs: readonly string[],
): Promise<string | undefined> {
  const ask = async (): Promise<string> => {
    const branch = await askDefaultBranch(job.git, remoteRequest(job));
    if (branch !== undefined) job.services.defaultBranches.set(remoteKey(job, facts), branch);
    return branch ?? "main";
  };
  const branch = knownBaseBranch(job, facts) ?? (await ask());
  try {
    await fetchShared(job, trackingRefspec(job, branch), alsoRefspecs);
  } catch (error) {
    if (error instanceof GitError && error.stderr.includes(`${trackingRef(job, branch)}.lock': File exists`)) {
      const [commit] = (await listRemoteRefs(job.git, remoteRequest(job), [`refs/heads/${branch}`])).values();
      if (commit === undefined || !(await readCommits(job, [commit])).has(commit)) throw error;
      job.log(
        `${trackingRef(job, branch)} stays behind, as its .lock file is in the way. Remove that if no git is running.\n`,
      );
      return commit;
    }
    const isMissing = error instanceof GitError && error.stderr.includes("couldn't find remote ref");
    const renamed = isMissing && job.config.baseBranch === undefined ? await ask() : branch;
    if (renamed === branch) throw error;
    await fetchShared(job, trackingRefspec(job, renamed), alsoRefspecs);
  }
  return undefined;
}

/** One fetch for all who wait for the same ref with the same credentials, and one at a time across processes. */
export function fetchShared(job: Job, refspec: string, alsoRefspecs: readonly string[]): Promise<void> {
  const { services, checkout, config } = job;
  const key = digestOf([checkout.dir, config.remote, refspec, alsoRefspecs.length > 0, job.env]);
  const lock = services.lockPath("fetch", [checkout.commonDir, config.remote]);
  const what = `a fetch in ${checkout.dir}`;
  return services.fetches.join(
    key,
    alsoRefspecs,
    (others, signal) =>
      withLock(lock, { signal, what, timeoutMs: config.lockTimeoutMs }, () =>
        fetchRefspecs({ ...job.git, signal }, remoteRequest(job), [...new Set([refspec, ...others.flat()])]),
      ),
    job.signal,
  );
}

/** Resolves revisions in the checkout, in one process for all who ask at once. */
export function readCommits(job: Job, revisions: readonly string[]): Promise<Map<string, string>> {
  const run = (asked: (readonly string[])[], signal: AbortSignal) =>
    resolveCommits({ ...job.git, signal }, asked.flat());
  return job.services.commitReads.join(digestOf([job.checkout.dir, job.env]), revisions, run, job.signal);
}

export function trackingRef({ config }: Job, branch: string): string {
  return `refs/remotes/${config.remote}/${branch}`;
}

export function trackingRefspec(job: Job, branch: string): string {
  return `+refs/heads/${branch}:${trackingRef(job, branch)}`;
}

export function remoteRequest({ config }: Job): RemoteRequest {
  return { remote: config.remote, timeoutMs: config.fetchTimeoutMs };
}

function remoteKey({ checkout, config }: Job, facts: Facts): string {
  return digestOf([checkout.commonDir, facts.config.get(`remote.${config.remote}.url`), facts.defaultBranch]);
}
