import { readdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { mapConcurrently, unlessMissing } from "@treelease/system";
import { type GitContext, gitText } from "../runner.js";

export interface ListedWorktree {
  dir: string;
  branchRef: string | undefined;
  isBare: boolean;
}

/** The main work tree first. */
export async function listWorktrees(context: GitContext): Promise<ListedWorktree[]> {
  const output = await gitText(context, { verb: "worktree list", flags: ["--porcelain", "-z"] });
  return output
    .split("\0\0")
    .filter(Boolean)
    .map((entry) => {
      const lines = entry.split("\0");
      const field = (name: string) => lines.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
      return { dir: field("worktree") ?? "", branchRef: field("branch"), isBare: lines.includes("bare") };
    });
}

/** The work tree that has a branch checked out, or is rebasing or bisecting it on a detached HEAD. */
export async function findBranchUser(
  context: GitContext,
  commonDir: string,
  branch: string,
): Promise<string | undefined> {
  const worktrees = await listWorktrees(context);
  const ref = `refs/heads/${branch}`;
  const user = worktrees.find(({ branchRef }) => branchRef === ref);
  if (user) return user.dir;

  const read = async (gitDir: string, name: string) =>
    (await unlessMissing(readFile(join(gitDir, name), "utf8")))?.trimEnd();
  const names = (await unlessMissing(readdir(join(commonDir, "worktrees")))) ?? [];
  const gitDirs = [commonDir, ...names.map((name) => join(commonDir, "worktrees", name))];
  const paused = await mapConcurrently(gitDirs, 8, async (gitDir) => {
    const heads = await Promise.all(
      ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"].map((name) => read(gitDir, name)),
    );
    if (!heads.includes(ref) && !heads.includes(branch)) return undefined;
    return gitDir === commonDir ? worktrees[0]?.dir : dirname(resolve(gitDir, (await read(gitDir, "gitdir")) ?? ""));
  });
  return paused.find(Boolean);
}
