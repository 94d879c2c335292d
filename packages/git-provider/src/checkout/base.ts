import { listRemoteRefs, readBranchFiles, readSymbolicRef } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import type { Job } from "../job.js";
import type { Facts } from "./facts.js";
import {
  askRemote,
  type FetchPolicy,
  type Freshness,
  fetchBaseBranch,
  fetchShared,
  knownBaseBranch,
  readCommits,
  remoteRequest,
  trackingRef,
  trackingRefspec,
} from "./remote.js";

/** The commit that new work starts from. */
export interface Base extends Freshness {
  commit: string;
  /** For people, such as `origin/main`. */
  label: string;
  /** The base branch, unless the request named a base of its own. */
  branch: string | undefined;
  /** What `alsoResolve` named, after the fetch. */
  commits: Map<string, string>;
}

export interface BaseRequest {
  fetch: FetchPolicy;
  base?: string | undefined;
  /** Fetched and resolved in the same processes as the base. */
  alsoFetch?: readonly string[] | undefined;
  /** Full names of branches. */
  alsoResolve?: readonly string[] | undefined;
}

export function resolveBase(job: Job, facts: Facts, request: BaseRequest): Promise<Base> {
  return request.base === undefined
    ? resolveBaseBranch(job, facts, request)
    : resolveNamedBase(job, facts, request.base, request);
}

async function resolveBaseBranch(
  job: Job,
  facts: Facts,
  { fetch, alsoFetch = [], alsoResolve = [] }: BaseRequest,
): Promise<Base> {
  let unrecorded: string | undefined;
  const freshness = await askRemote(job, facts, fetch, async () => {
    unrecorded = await fetchBaseBranch(job, facts, alsoFetch);
  });
  const known = knownBaseBranch(job, facts);
  const find = async (branch: string): Promise<Base | undefined> => {
    const refs = [...(facts.hasRemote ? [trackingRef(job, branch)] : []), `refs/heads/${branch}`];
    const names = [...refs, ...alsoResolve];
    const inFiles = facts.usesReftable ? undefined : await readBranchFiles(job.checkout.commonDir, names);
    const commits = inFiles ?? (await readCommits(job, names));
    const found = firstFound(refs, commits);
    return found && { ...freshness, ...found, commit: unrecorded ?? found.commit, branch, commits };
  };
  const base = await find(known ?? "main");
  if (base) return base;

  // Nothing names a base and there is no main: the branch that the checkout stands on is the only candidate.
  const current =
    known === undefined ? (await readSymbolicRef(job.git, "HEAD"))?.replace("refs/heads/", "") : undefined;
  const fallback = current === undefined ? undefined : await find(current);
  if (fallback) return fallback;
  const { dir } = job.checkout;
  const hasCommits = (await readCommits(job, ["HEAD"])).has("HEAD");
  throw hasCommits
    ? new TreeleaseError(
        "resource_invalid",
        `The checkout ${dir} has no base branch ${known ?? "main"}${because(freshness)}.`,
        {
          hint: "Set baseBranch to a branch that exists, or ask for a base.",
          permanent: !freshness.stale?.startsWith("couldn't fetch"),
          reason: "no_base",
        },
      )
    : new TreeleaseError("resource_invalid", `The repository ${dir} has no commits yet.`, {
        hint: "Make a first commit: a workspace starts from one.",
        reason: "no_base",
      });
}

/** A name means what the remote has under it, and else what the checkout has. */
async function resolveNamedBase(job: Job, facts: Facts, base: string, request: BaseRequest): Promise<Base> {
  const { fetch, alsoFetch = [], alsoResolve = [] } = request;
  // `main~1` is one step back from whatever `main` means.
  const [, stem = "", steps = ""] = /^([^~^]*)(.*)$/.exec(base) ?? [];
  const [short, prefix] = [stem.replace(/^(refs\/)?remotes\//, ""), `${job.config.remote}/`];
  const name = short.startsWith(prefix) ? `refs/heads/${short.slice(prefix.length)}` : stem;
  const branch = name.replace(/^refs\/heads\//, "");
  const isFixed =
    stem === "HEAD" ||
    (/^[0-9a-f]{4,}$/.test(stem) && (await readCommits(job, [stem])).get(stem)?.startsWith(stem) === true);

  let stems = isFixed ? [stem] : [trackingRef(job, branch), stem];
  const fetchNamed = async (): Promise<void> => {
    if (/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(stem)) return fetchShared(job, stem, alsoFetch);
    const names = name.startsWith("refs/") ? [name] : [`refs/heads/${name}`, `refs/tags/${name}`];
    const [match, other] = await listRemoteRefs(job.git, remoteRequest(job), names);
    if (other) {
      throw new TreeleaseError("resource_invalid", `${job.config.remote} has both a branch and a tag named ${name}.`, {
        hint: `Ask for ${names.join(" or ")}.`,
      });
    }
    if (!match) {
      stems = [stem];
      return void (await fetchBaseBranch(job, facts, alsoFetch).catch(() => {}));
    }
    const [ref, id] = match;
    // Only a branch has a place of its own in the checkout. For any other ref its objects are enough.
    const isBranch = ref.startsWith("refs/heads/");
    await fetchShared(job, isBranch ? trackingRefspec(job, branch) : ref, alsoFetch);
    stems = [isBranch ? trackingRef(job, branch) : id];
  };
  const freshness = !isFixed
    ? await askRemote(job, facts, fetch, fetchNamed)
    : alsoFetch.length > 0
      ? await askRemote(job, facts, fetch, () => fetchBaseBranch(job, facts, alsoFetch))
      : { fetched: false };

  const candidates = stems.map((each) => each + steps);
  const commits = await readCommits(job, [...candidates, ...alsoResolve]);
  const found = firstFound(candidates, commits);
  if (found)
    return {
      ...freshness,
      ...found,
      label: /^[0-9a-f]{40}/.test(found.label) ? base : found.label,
      branch: undefined,
      commits,
    };
  throw new TreeleaseError(
    "resource_invalid",
    `The base ${base} names no commit in the checkout or on ${job.config.remote}${because(freshness)}.`,
    {
      hint: "Name a branch, a tag, a full commit id, or a ref such as refs/pull/7/head.",
      permanent: !freshness.stale?.startsWith("couldn't fetch"),
      reason: "no_base",
    },
  );
}

function firstFound(
  revisions: readonly string[],
  commits: Map<string, string>,
): { commit: string; label: string } | undefined {
  for (const revision of revisions) {
    const commit = commits.get(revision);
    if (commit !== undefined) return { commit, label: revision.replace(/^refs\/(remotes|heads)\//, "") };
  }
  return undefined;
}

function because({ stale }: Freshness): string {
  return stale === undefined ? "" : ` (${stale})`;
}
