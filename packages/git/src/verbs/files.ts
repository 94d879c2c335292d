import { extendGit, type GitContext, gitFields, runGit } from "../runner.js";

const LITERAL = { pins: { GIT_LITERAL_PATHSPECS: "1" } };
const PATHS_PER_CALL = 1000;

export function listTracked(context: GitContext): Promise<string[]> {
  return gitFields(context, { verb: "ls-files", flags: ["-z", "--recurse-submodules"] });
}

/** Untracked paths, ignored or not. A folder with nothing tracked in it is one entry, ending in a slash. */
export function listUntracked(context: GitContext): Promise<string[]> {
  return gitFields(context, { verb: "ls-files", flags: ["-z", "--others", "--directory"] });
}

/** Those of these paths that are ignored and not tracked. */
export async function filterIgnored(context: GitContext, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  // The prefix keeps a leading colon from being read as pathspec magic, which this command cannot switch off.
  const input = paths.map((path) => `./${path}\0`).join("");
  const ignored = await gitFields(context, { verb: "check-ignore", flags: ["-z", "--stdin"], input, exits: [0, 1] });
  return new Set(ignored.map((path) => path.slice(2)));
}

/** Those of these paths that the index has. */
export async function filterTracked(context: GitContext, paths: readonly string[]): Promise<Set<string>> {
  const tracked = new Set<string>();
  for (let start = 0; start < paths.length; start += PATHS_PER_CALL) {
    const command = { verb: "ls-files", flags: ["-z"], paths: paths.slice(start, start + PATHS_PER_CALL) };
    for (const path of await gitFields(extendGit(context, LITERAL), command)) tracked.add(path);
  }
  return tracked;
}

/** Keeps changes to these tracked files out of `git add` and `git commit -a`. */
export async function markSkipWorktree(context: GitContext, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const input = paths.map((path) => `${path}\0`).join("");
  await runGit(context, { verb: "update-index", flags: ["--skip-worktree", "-z", "--stdin"], input });
}
