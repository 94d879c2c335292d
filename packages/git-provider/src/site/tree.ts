import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import {
  checkOutTree,
  copyObjects,
  diffTrees,
  extendGit,
  type GitContext,
  holdsUnreached,
  initGitDir,
  moveTree,
  type ObjectCopy,
  smudgeAgain,
  type TreeChange,
  withWorkers,
  writeUnregisteredAdminDir,
} from "@treelease/git";
import { allFinished, makeDir } from "@treelease/system";
import { type Job, markedGit } from "../job.js";
import type { Blueprint } from "./blueprint.js";
import type { Site } from "./site.js";

// Files are always written by git as the checkout has it set up (its filters, its LFS store, its promisor remote),
// through an admin directory in scratch. Only afterwards does a tree become a worktree or a clone.

/** A site's files at the place where they are now. */
export interface Tree {
  site: Site;
  dir: string;
  /** For a tree that is a registered worktree already: its admin directory. */
  gitDir?: string | undefined;
}

export interface Move {
  from: string;
  changes: TreeChange[];
}

/** Files that change how other files are written. */
const RULE_FILE = /(^|\/)\.(gitattributes|lfsconfig)$/;
const MAX_PACKS = 64;
const MAX_WORKERS = 8;
/** Below this git starts no workers anyway. */
const MIN_PARALLEL_FILES = 100;

/** Writes a whole tree into an empty or missing directory. */
export async function writeTree(job: Job, tree: Tree, blueprint: Blueprint): Promise<void> {
  const [git] = await allFinished([
    openTree(job, tree, blueprint),
    makeDir(tree.dir),
    rm(indexOf(tree), { force: true }),
  ]);
  if (blueprint.clone)
    await initGitDir(markedGit(job, tree.site.id, tree.dir), join(tree.dir, ".git"), job.checkout.objectFormat);
  const writeFiles = async (): Promise<void> => checkOutTree(await inParallel(job, git, blueprint), blueprint.commit);
  await withObjects(job, tree, blueprint, [], writeFiles());
}

/** What it takes to bring a tree written earlier up to a blueprint; `undefined` on any doubt that the result would be the same. */
export async function planMove(
  job: Job,
  tree: Tree,
  written: { commit: string; treeKey: string },
  blueprint: Blueprint,
): Promise<Move | undefined> {
  if (written.treeKey !== blueprint.treeKey) return undefined;
  const [changes, areObjectsFit] = await allFinished([
    diffTrees(asSeenBy(tree, job.git), written.commit, blueprint.commit),
    !blueprint.clone || canKeepObjects(job, tree, blueprint),
  ]);
  return areObjectsFit && !changes.some(({ rawPath }) => RULE_FILE.test(rawPath))
    ? { from: written.commit, changes }
    : undefined;
}

export async function applyMove(job: Job, tree: Tree, move: Move, blueprint: Blueprint): Promise<void> {
  const { facts, commit, sparse } = blueprint;
  const moveFiles = async (): Promise<void> => {
    if (move.changes.length === 0 && facts.customFilters.length === 0) return;
    const git = await openTree(job, tree, blueprint);
    const isOrdinary = sparse.patterns === undefined && !facts.isPartial && !facts.config.isOn("core.ignorecase");
    const writer = move.changes.length < MIN_PARALLEL_FILES ? git : await inParallel(job, git, blueprint);
    await moveTree(writer, { ...move, to: commit, isOrdinary });
    if (facts.customFilters.length > 0) await smudgeAgain(git, facts.customFilters);
  };
  await withObjects(job, tree, blueprint, blueprint.clone ? await readTips(tree) : [], moveFiles());
}

/** Git pinned to a tree that is nobody's yet, and to the index that goes with it. */
export async function openTree(job: Job, tree: Tree, { facts, commit, sparse }: Blueprint): Promise<GitContext> {
  const adminDir = join(tree.site.scratch, "git");
  await writeUnregisteredAdminDir(adminDir, {
    commonDir: tree.site.commonDir,
    commit,
    files: { "info/sparse-checkout": sparse.patterns },
  });
  return extendGit(asSeenBy(tree, markedGit(job, tree.site.id, tree.dir)), {
    pins: { GIT_DIR: adminDir, GIT_WORK_TREE: tree.dir, GIT_INDEX_FILE: indexOf(tree) },
    // Conditional includes do not match an admin directory in scratch, so what they set is carried over.
    settings: [
      ...facts.treeSettings,
      ...sparse.settings,
      ["core.fsmonitor", "false"],
      ["core.splitIndex", "false"],
      ["core.untrackedCache", "false"],
      ["core.checkStat", "default"],
      ["checkout.workers", "1"],
    ],
  });
}

/** A clone does not get the checkout's replace refs, so its files must not come through them. */
function asSeenBy({ site }: Tree, git: GitContext): GitContext {
  return site.kind === "clone" ? extendGit(git, { pins: { GIT_NO_REPLACE_OBJECTS: "1" } }) : git;
}

/** Someone waits for a workspace. A spare leaves the other cores to the jobs that are running. */
function inParallel({ purpose }: Job, git: GitContext, { facts, commit }: Blueprint): Promise<GitContext> {
  const workers = purpose === "workspace" ? Math.min(availableParallelism(), MAX_WORKERS) : 1;
  // Looking for an encoding in a partial clone would download files that may never be needed.
  return withWorkers(git, commit, facts.isPartial ? "1" : (facts.config.get("checkout.workers") ?? String(workers)));
}

export function indexOf({ site, gitDir }: Pick<Tree, "site" | "gitDir">): string {
  return join(gitDir ?? site.scratch, "index");
}

/** Where a clone's tree lists the tips whose objects it has. */
export function tipsFileOf(site: Site): string {
  return join(site.scratch, "tips");
}

async function withObjects(
  job: Job,
  tree: Tree,
  blueprint: Blueprint,
  had: string[],
  files: Promise<void>,
): Promise<void> {
  const copy = async (): Promise<void> => {
    // Writing a partial clone's files is what downloads their objects.
    if (blueprint.facts.isPartial) await files;
    const objects = objectCopyOf(tree, blueprint, had);
    await copyObjects(markedGit(job, tree.site.id, job.checkout.dir), objects);
    await writeFile(tipsFileOf(tree.site), objects.tips.join("\n"));
  };
  await allFinished([files, blueprint.clone && copy()]);
}

async function canKeepObjects(job: Job, tree: Tree, blueprint: Blueprint): Promise<boolean> {
  const packs = (await readdir(join(tree.dir, ".git", "objects", "pack"))).filter((name) => name.endsWith(".pack"));
  if (packs.length > MAX_PACKS) return false;
  // After a force-push or a deleted branch, a sandbox could read what its refs no longer reach.
  return !job.sandboxed || !(await holdsUnreached(job.git, objectCopyOf(tree, blueprint, await readTips(tree))));
}

function objectCopyOf({ site, dir }: Tree, { commit, clone, facts }: Blueprint, had: string[]): ObjectCopy {
  const tips = [commit, ...(clone?.refs ?? []).map(({ id }) => id)];
  return { from: site.commonDir, into: join(dir, ".git"), tips, had, isPartial: facts.isPartial };
}

async function readTips({ site }: Tree): Promise<string[]> {
  return (await readFile(tipsFileOf(site), "utf8")).split("\n");
}
