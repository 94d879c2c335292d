import { join } from "node:path";
import { TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { joinNames } from "../../names.js";
import { extendGit, type GitContext, gitText, runGit } from "../../runner.js";
import type { WorkTree } from "../../work-tree.js";
import { mustKeep } from "../disk.js";
import { guardedGit } from "../guard/guarded-git.js";
import { idsOf } from "../history/commits.js";
import { LFS_OBJECT, lfsMissingFrom } from "../history/lfs.js";
import { OPERATION_REFS } from "../history/operations.js";
import { readRefs } from "../history/refs.js";
import type { Tip } from "../history/tips.js";
import { hashFiles } from "../objects.js";
import type { GuardOptions, SavedLocation, SavedWork } from "../types.js";
import { copyLfsObjects } from "./copy.js";
import { defuse } from "./defuse.js";
import { GIT, type Manifest, readManifest } from "./manifest.js";
import { restoreFiles } from "./restore-files.js";
import { copyCommits, updateRefs } from "./transfer.js";

/** Brings a rescue's commits, index, files and paused operation back in a new, clean tree. The rescue stays. */
export async function restoreSaved(
  tree: WorkTree,
  saved: SavedWork,
  options: SavedLocation & GuardOptions,
): Promise<void> {
  const { from, filesDir } = options;
  try {
    const manifest = await readManifest(filesDir);
    const git = await guardedGit(tree, options);
    if (tree.commonDir !== from) await copyCommits(git, from, idsOf(manifest.tips));
    const lfs = manifest.entries.map(({ path }) => path.slice(GIT.length + 1)).filter((path) => LFS_OBJECT.test(path));
    await copyLfsObjects(join(filesDir, GIT), await lfsMissingFrom(tree.commonDir, lfs), tree.commonDir);
    await moveHead(git, tree, saved);
    if (tree.kind === "clone" && lfs.length > 0) await runGit(git, { verb: "lfs checkout" });
    await restoreIndex(git, manifest, filesDir);
    await restoreRefs(git, tree, manifest.tips);
    const replacements = saved.kind === "clone" ? await defuse(filesDir, manifest, options) : new Map();
    await restoreFiles(tree, manifest, replacements, options);
    if (manifest.intended.length === 0) return;
    const flags = ["--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"];
    const literal = extendGit(git, { pins: { GIT_LITERAL_PATHSPECS: "1" } });
    await runGit(literal, { verb: "add", flags, input: joinNames(manifest.intended, "\0") });
  } catch (error) {
    throw toTreeleaseError(error);
  }
}

async function moveHead(git: GitContext, tree: WorkTree, { head, branch }: SavedWork): Promise<void> {
  const isThere = (await gitText(git, { verb: "rev-parse", flags: ["--verify"], operands: ["HEAD"] })) === head;
  if (tree.kind === "worktree") {
    if (isThere) return;
    throw new TreeleaseError("resource_invalid", `${tree.dir} is not at the rescue's commit, ${head}.`, {
      hint: "Restore into a new worktree that is detached at that commit.",
    });
  }
  // A clone stays on the branch that it was made for, as its lease saves that one.
  const current = await gitText(git, { verb: "branch", flags: ["--show-current"] });
  const flags = branch === undefined ? ["--detach"] : [`--force-create=${current || branch}`, "--no-track"];
  await runGit(git, { verb: "switch", flags: ["--quiet", "--discard-changes", ...flags], operands: [head] });
}

async function restoreIndex(git: GitContext, { staged }: Manifest, filesDir: string): Promise<void> {
  if (staged.length === 0) return;
  const blobs = staged.filter(({ stored }) => stored !== undefined);
  const paths = blobs.map(({ stored }) => `${filesDir}/${stored}`);
  const ids = await hashFiles(git, paths, ["-w", "--no-filters"]);
  const damaged = blobs.find(({ id }, at) => id !== ids[at]);
  if (damaged) throw mustKeep(`${filesDir}/${damaged.stored} is no longer what was staged.`);
  // Removing first makes room for the sides of a conflict, and for a file that took a folder's place.
  const removals = staged.map(({ id, path }) => `0 ${"0".repeat(id.length)}\t${path}`);
  const additions = staged
    .filter(({ mode }) => Number(mode) > 0)
    .map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}`);
  await runGit(git, {
    verb: "update-index",
    flags: ["-z", "--index-info"],
    input: joinNames([...removals, ...additions], "\0"),
  });
}

/**
 * Gives each tip its old name where that is the tree's own and is free, and otherwise one under
 * `refs/worktree/rescued/`, so that dropping the rescue loses none of them.
 */
async function restoreRefs(git: GitContext, tree: WorkTree, tips: readonly Tip[]): Promise<void> {
  const isClone = tree.kind === "clone";
  const existing = await readRefs(git);
  // A new clone's branches hold nothing of their own, and a paused rebase expects its branch where it was.
  const current = `refs/heads/${await gitText(git, { verb: "branch", flags: ["--show-current"] })}`;
  const isFree = (ref: string): boolean =>
    (existing.has(ref) && ref.startsWith("refs/heads/") && ref !== current) ||
    ![...existing.keys()].some((name) => `${name}/`.startsWith(`${ref}/`) || ref.startsWith(`${name}/`));
  const refs = new Map<string, string>();
  for (const { name, id, ref = "", message = "" } of tips.toReversed()) {
    if (name === "head" || existing.get(ref) === id) continue;
    if (OPERATION_REFS.includes(ref)) await updateRefs(git, [[ref, id]]);
    else if (ref === "refs/stash" && isClone) {
      await runGit(git, {
        verb: "update-ref",
        flags: ["--create-reflog", "-m", message || "stash"],
        operands: [ref, id],
      });
    } else {
      const isOwn = (
        isClone ? /^refs\/(heads|tags|notes|bisect|rewritten|worktree)\// : /^refs\/(bisect|rewritten|worktree)\//
      ).test(ref);
      if (isOwn && isFree(ref)) refs.set(ref, id);
      else refs.set(`refs/worktree/rescued/${name}`, id);
    }
  }
  // In another worktree, gc sees only the reflog of a per-worktree ref.
  await updateRefs(git, refs, ["--create-reflog"]);
}
