import { type GitContext, gitFields, runGit } from "../runner.js";
import { retryWhileContended } from "./retry.js";

export interface RemoteRequest {
  remote: string;
  timeoutMs: number;
}

/** Fetches exactly these refspecs: no tags, no pruning, no FETCH_HEAD, and no housekeeping on our caller's time. */
export async function fetchRefspecs(
  context: GitContext,
  { remote, timeoutMs }: RemoteRequest,
  refspecs: readonly string[],
): Promise<void> {
  const flags = [
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-maintenance",
    "--no-write-commit-graph",
    "--no-show-forced-updates",
    "--refmap=",
  ];
  const quietly = {
    ...context,
    settings: [...(context.settings ?? []), ["advice.fetchShowForcedUpdates", "false"] as const],
  };
  await retryWhileContended(context, () =>
    runGit(quietly, { verb: "fetch", flags, operands: [remote, ...refspecs], timeoutMs }),
  );
}

/** What the remote has under these full names. A tag is given as the commit that it leads to. */
export async function listRemoteRefs(
  context: GitContext,
  { remote, timeoutMs }: RemoteRequest,
  names: readonly string[],
): Promise<Map<string, string>> {
  const operands = [remote, ...names.flatMap((name) => [name, `${name}^{}`])];
  const refs = new Map<string, string>();
  for (const line of await gitFields(context, { verb: "ls-remote", operands, timeoutMs }, "\n")) {
    const [id = "", name = ""] = line.replace(/\^\{\}$/, "").split("\t");
    // Git matches a pattern against the tail of a name.
    if (names.includes(name)) refs.set(name, id);
  }
  return refs;
}

export async function askDefaultBranch(
  context: GitContext,
  { remote, timeoutMs }: RemoteRequest,
): Promise<string | undefined> {
  const { stdout } = await runGit(context, {
    verb: "ls-remote",
    flags: ["--symref"],
    operands: [remote, "HEAD"],
    timeoutMs,
  });
  return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(stdout.toString())?.[1];
}

/** A remote's fetch and push URLs, with `insteadOf` applied. They may hold credentials. */
export async function readRemoteUrls(
  context: GitContext,
  remote: string,
): Promise<{ url: string; pushUrls: string[] }> {
  const ask = (flags: string[]) => gitFields(context, { verb: "remote get-url", flags, operands: [remote] }, "\n");
  const [urls, pushUrls] = await Promise.all([ask([]), ask(["--push", "--all"])]);
  return { url: urls.join("\n"), pushUrls };
}
