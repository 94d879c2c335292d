import { unlink } from "node:fs/promises";
import { mapConcurrently, unlessMissing } from "@treelease/system";
import { extendGit, type GitContext, runGit } from "../runner.js";
import type { TreeChange } from "./diff-trees.js";

// These write a tree and its index, and leave HEAD alone. Their context is pinned to a tree that only we have written.

/** Above this, matching every index entry against every path costs more than a two-way merge. */
const MAX_RESTORED_PATHS = 48;

/** Makes the files and the index those of a commit, rewriting whatever differs. */
export async function checkOutTree(context: GitContext, commit: string): Promise<void> {
  await runGit(context, { verb: "read-tree", flags: ["--reset", "-u", "--no-recurse-submodules"], operands: [commit] });
}

export interface TreeMove {
  from: string;
  to: string;
  changes: readonly TreeChange[];
  /** Not sparse, not a partial clone, and on a file system that tells upper case from lower. */
  isOrdinary: boolean;
}

/** Moves an untouched tree from one commit to another, writing only what differs. */
export async function moveTree(context: GitContext, { from, to, changes, isOrdinary }: TreeMove): Promise<void> {
  if (changes.length === 0) return;
  if (!isOrdinary || !areFewPlainFiles(changes)) {
    await runGit(context, { verb: "read-tree", flags: ["-m", "-u", "--no-recurse-submodules"], operands: [from, to] });
    return;
  }
  // This edits the index in place, where a merge builds a new one: less than half the time on a large tree.
  await runGit(
    extendGit(context, { pins: { GIT_LITERAL_PATHSPECS: "1" }, settings: [["core.hooksPath", "/dev/null"]] }),
    {
      verb: "restore",
      flags: [
        `--source=${to}`,
        "--staged",
        "--worktree",
        "--no-recurse-submodules",
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
      ],
      input: Buffer.from(changes.map(({ rawPath }) => `${rawPath}\0`).join(""), "latin1"),
    },
  );
}

function areFewPlainFiles(changes: readonly TreeChange[]): boolean {
  return (
    changes.length <= MAX_RESTORED_PATHS &&
    changes.every(
      ({ rawPath, oldMode, newMode }) =>
        oldMode !== "160000" &&
        newMode !== "160000" &&
        !changes.some((other) => other.rawPath.startsWith(`${rawPath}/`)),
    )
  );
}

/** Writes the index anew, so that git trusts the entries of files that are older than this second. Edits stay edits. */
export async function refreshIndex(context: GitContext): Promise<void> {
  const quiet = extendGit(context, {
    settings: [
      ["core.hooksPath", "/dev/null"],
      ["core.fsmonitor", "false"],
    ],
  });
  await runGit(quiet, {
    verb: "update-index",
    flags: ["-q", "--ignore-submodules", "--unmerged", "--refresh", "--force-write-index"],
  });
}

/** Deletes everything that the index does not track, ignored or not. */
export async function removeUntracked(context: GitContext): Promise<void> {
  await runGit(context, { verb: "clean", flags: ["-ffdxq"] });
}

/** Writes the files of these filter drivers again: what a smudge command prints can depend on anything. */
export async function smudgeAgain(context: GitContext, drivers: readonly string[]): Promise<void> {
  const paths = drivers.map((driver) => `:(attr:filter=${driver})`);
  const { stdout } = await runGit(context, { verb: "ls-files", flags: ["-z"], paths });
  const rawPaths = stdout.toString("latin1").split("\0").slice(0, -1);
  const root = Buffer.from(`${context.cwd}/`);
  const present = await mapConcurrently(rawPaths, 8, (rawPath) =>
    unlessMissing(unlink(Buffer.concat([root, Buffer.from(rawPath, "latin1")])).then(() => `${rawPath}\0`)),
  );
  const input = Buffer.from(present.join(""), "latin1");
  if (input.length > 0) await runGit(context, { verb: "checkout-index", flags: ["-u", "-f", "-z", "--stdin"], input });
}
