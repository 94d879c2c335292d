import { extendGit, type GitContext, runGit } from "../runner.js";

export type FastForward = { moved: true } | { moved: false; isBlockedByFiles: boolean; reason: string };

/** Fast-forwards the current branch. No setting turns it into a stash, a squash or a merge, or lets it replace an ignored file. */
export async function fastForward(context: GitContext, branch: string, commit: string): Promise<FastForward> {
  // No signal: stopping git halfway would leave the user's checkout half updated.
  const pinned = extendGit(
    { ...context, signal: undefined },
    {
      settings: [
        [`branch.${branch}.mergeOptions`, ""],
        ["maintenance.auto", "false"],
      ],
    },
  );
  const { exitCode, stderr } = await runGit(pinned, {
    verb: "merge",
    flags: ["--ff-only", "--no-autostash", "--no-squash", "--no-overwrite-ignore", "--no-stat", "--quiet"],
    operands: [commit],
    exits: [0, 1, 2, 128],
  });
  if (exitCode === 0) return { moved: true };
  const reason =
    stderr
      .trim()
      .split("\n")[0]
      ?.replace(/^(fatal|error): /, "") ?? "";
  return { moved: false, isBlockedByFiles: /would be (overwritten|removed)|would lose untracked/.test(stderr), reason };
}

/** Whether the user's own checkout has uncommitted changes. It takes no lock. */
export async function hasUncommittedChanges(context: GitContext): Promise<boolean> {
  const { stdout } = await runGit(extendGit(context, { pins: { GIT_OPTIONAL_LOCKS: "0" } }), {
    verb: "status",
    flags: ["--porcelain", "--untracked-files=normal", "--no-renames"],
  });
  return stdout.length > 0;
}
