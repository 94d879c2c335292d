import { basename, dirname } from "node:path";
import { type GitContext, runGit } from "../runner.js";
import { listWorktrees } from "./worktree-list.js";

export interface RepositoryLocation {
  topLevel: string;
  gitDir: string;
  commonDir: string;
  objectFormat: string;
}

/** Where the work tree that holds `context.cwd` is, or git's reason why there is none. */
export async function locateRepository(context: GitContext): Promise<RepositoryLocation | { refusal: string }> {
  const { exitCode, stdout, stderr } = await runGit(context, {
    verb: "rev-parse",
    flags: ["--show-object-format", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"],
    exits: [0, 128],
  });
  if (exitCode !== 0) return { refusal: stderr.trim().replace(/^fatal: /, "") };
  // A path may hold newlines, but each one starts with a slash.
  const [objectFormat = "", topLevel = "", gitDir = "", commonDir = ""] = stdout
    .toString()
    .slice(0, -1)
    .split(/\n(?=\/)/);
  return { objectFormat, topLevel, gitDir, commonDir };
}

/** The root of the main work tree, from any folder in it or in a linked worktree. A bare repository's worktree is its own. */
export async function findMainCheckout(cwd: string): Promise<string | undefined> {
  const location = await locateRepository({ cwd });
  if ("refusal" in location) return undefined;
  if (location.gitDir === location.commonDir) return location.topLevel;
  const [main] = await listWorktrees({ cwd });
  const hasMain = main && !main.isBare && basename(location.commonDir) === ".git";
  return hasMain ? dirname(location.commonDir) : location.topLevel;
}
