import { rm } from "node:fs/promises";
import { join } from "node:path";
import { syncPath, unlessMissing } from "@treelease/system";
import { foldersAbove, joinNames, pathIn } from "../../names.js";
import { extendGit, type GitContext, runGit } from "../../runner.js";
import { retryWhileContended } from "../../verbs/retry.js";
import { listTree } from "../disk.js";
import { listSettings, onlyFilters, storeGit } from "../guard/settings.js";
import type { CallOptions } from "../types.js";

/** Git for writing to the user's repository: it flushes what it writes, and runs no hook. */
export async function durableGit(commonDir: string, options: CallOptions): Promise<GitContext> {
  const git = storeGit(commonDir, options);
  const settings = await listSettings(git);
  const hooks = settings.filter(([key]) => key.startsWith("hook."));
  // The strict check wants every blob that a tree names, which a partial clone is meant to lack.
  const isPartial = settings.some(([key]) => /^(extensions\.partialclone|remote\..*\.promisor)$/s.test(key));
  const writing = { "core.fsync": "all", "core.fsyncMethod": "fsync", "fetch.fsckObjects": String(!isPartial) };
  return extendGit(git, { settings: [...onlyFilters(hooks, []), ...Object.entries(writing)] });
}

/** Fetches from a path on this machine, and touches nothing but what the refspecs name. */
export function fetchLocally(git: GitContext, source: string, refspecs: readonly string[], exits = [0]) {
  const context = extendGit(git, {
    pins: { GIT_ALLOW_PROTOCOL: "file" },
    // Version 2 lets a commit be asked for by its id. One pack is one flush.
    settings: Object.entries({
      "protocol.version": "2",
      "fetch.unpackLimit": "1",
      "fetch.writeCommitGraph": "false",
    }),
  });
  const flags = [
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--stdin",
  ];
  const command = { verb: "fetch", flags, operands: [source], input: joinNames(refspecs, "\n"), exits };
  // A fetch reads every worktree's registration, and workspaces that are released together take theirs away.
  return retryWhileContended(git, () => runGit(context, command));
}

/** Copies objects between repositories. Each is hashed on arrival, so a forged one cannot take another's place. */
export async function copyCommits(git: GitContext, source: string, ids: readonly string[]): Promise<void> {
  await fetchLocally(git, source, [...new Set(ids)]);
  // From a shallow source, a fetch can succeed and leave a history with a hole in it.
  const input = joinNames(ids, "\n");
  await runGit(git, { verb: "rev-list", flags: ["--quiet", "--stdin", "--not", "--glob=refs/*"], input });
}

/** Writes objects that the repository already has into a flushed pack. The agent's own git did not flush them. */
export async function packCommits(git: GitContext, ids: readonly string[], known: readonly string[]): Promise<void> {
  const input = joinNames([...ids, ...known.map((id) => `^${id}`)], "\n");
  const operands = [join(git.cwd, "objects/pack/pack")];
  await runGit(git, { verb: "pack-objects", flags: ["--revs", "--non-empty", "--quiet"], operands, input });
}

/** Sets refs, or deletes those with no id, all at once. */
export async function updateRefs(
  git: GitContext,
  refs: Iterable<readonly [name: string, id: string | undefined]>,
  flags: string[] = [],
): Promise<void> {
  const fields = [...refs].flatMap(([name, id]) => (id ? [`update ${name}`, id, ""] : [`delete ${name}`, ""]));
  if (fields.length === 0) return;
  const command = {
    verb: "update-ref",
    flags: [...flags, "--no-deref", "-z", "--stdin"],
    input: joinNames(fields, "\0"),
  };
  await retryWhileContended(git, () => runGit(git, command));
}

/** Git flushes the files that it writes, but not the folders that name them. */
export async function syncRefFolders(commonDir: string, refs: readonly string[]): Promise<void> {
  for (const folder of new Set(["objects/pack", "reftable", ...refs.flatMap(foldersAbove)])) {
    await unlessMissing(syncPath(pathIn(commonDir, folder)));
  }
}

/** Nobody else writes under a rescue's prefix, so a lock there is from an attempt of ours that was killed. */
export async function clearOwnLocks(commonDir: string, refPrefix: string): Promise<void> {
  for (const { name } of await listTree(commonDir, refPrefix.slice(0, -1))) {
    if (name.endsWith(".lock")) await rm(pathIn(commonDir, name), { force: true });
  }
}
