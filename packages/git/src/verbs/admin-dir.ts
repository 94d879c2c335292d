import { copyFile, readFile, rename, rm, stat, symlink, utimes } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { allFinished, hasErrno, makeDir, pathExists, unlessMissing, writeSmallFile } from "@treelease/system";
import { extendGit, type GitContext, runGit } from "../runner.js";
import type { WorkTree } from "../work-tree.js";

// A worktree's admin directory is written aside, in git's documented layout, and renamed into place. `git worktree add`
// builds it in place, where a kill leaves a half-made one that breaks every later `git fetch` in the repository.

export interface Registration {
  commit: string;
  /** Absent for a detached HEAD. The branch must exist. */
  branch: string | undefined;
  /** The index, which is moved in. */
  indexFile: string;
  /** Shown by `git worktree list`. A locked worktree is safe from `git worktree prune` and `remove`. */
  lockReason: string;
  /** `Name <email>`, for the first reflog entry. */
  identity: string;
  usesReftable: boolean;
  /** Further files, such as `config.worktree`. */
  files: Record<string, string | Buffer | undefined>;
}

/** Registers a checked-out tree with its repository. The last rename is the commit point. */
export async function registerWorktree(context: GitContext, tree: WorkTree, registration: Registration): Promise<void> {
  const { commit, branch, usesReftable } = registration;
  const aside = asidePath(tree);
  const head = branch === undefined ? commit : `ref: refs/heads/${branch}`;
  const reflog = `${"0".repeat(commit.length)} ${commit} ${registration.identity} ${Math.floor(Date.now() / 1000)} +0000\n`;
  await makeDir(aside);
  await allFinished([
    writeGitFiles(aside, {
      commondir: "../..\n",
      gitdir: `${tree.dir}/.git\n`,
      locked: `${registration.lockReason}\n`,
      ...(usesReftable ? REFTABLE_FILES : { HEAD: `${head}\n`, ORIG_HEAD: `${commit}\n`, "logs/HEAD": reflog }),
      ...registration.files,
    }),
    moveIndex(registration.indexFile, join(aside, "index")),
    linkFilterKeys(tree.commonDir, aside),
    writeSmallFile(join(tree.dir, ".git"), `gitdir: ${tree.gitDir}\n`),
  ]);
  if (usesReftable) await pointHead(context, aside, registration);
  await rename(aside, tree.gitDir).catch(async (error: unknown) => {
    // Git deletes `worktrees` whenever it is empty.
    if (!hasErrno(error, "ENOENT")) throw error;
    await makeDir(dirname(tree.gitDir));
    await rename(aside, tree.gitDir);
  });
}

/** Points a git directory's HEAD at a branch or a commit, and changes nothing else. */
export async function pointHead(
  context: GitContext,
  gitDir: string,
  { commit, branch }: Pick<Registration, "commit" | "branch">,
): Promise<void> {
  await runGit(
    // Once HEAD has a log git keeps it up, and only that log shows the commits that HEAD has left.
    extendGit(context, { pins: { GIT_DIR: gitDir }, settings: [["core.logAllRefUpdates", "true"]] }),
    branch === undefined
      ? { verb: "update-ref", flags: ["--no-deref"], operands: ["HEAD", commit] }
      : { verb: "symbolic-ref", operands: ["HEAD", `refs/heads/${branch}`] },
  );
}

/** Removes this one registration, whole or half-made. Other worktrees are never pruned: their disk may only be away. */
export async function unregisterWorktree(tree: WorkTree): Promise<void> {
  const aside = asidePath(tree);
  await rm(aside, { recursive: true, force: true });
  if (!(await pathExists(tree.gitDir))) return;
  await makeDir(dirname(aside));
  await rename(tree.gitDir, aside);
  await rm(aside, { recursive: true, force: true });
}

/** The work tree that an admin directory is registered for. */
export async function readRegisteredDir(gitDir: string): Promise<string | undefined> {
  const text = await unlessMissing(readFile(join(gitDir, "gitdir"), "utf8"));
  return text ? dirname(resolve(gitDir, text.replace(/\n$/, ""))) : undefined;
}

/** An admin directory that the repository knows nothing of, through which git can write a tree that is nobody's yet. */
export async function writeUnregisteredAdminDir(
  gitDir: string,
  { commonDir, commit, files }: Pick<Registration, "commit" | "files"> & { commonDir: string },
): Promise<void> {
  await makeDir(gitDir);
  await allFinished([
    writeGitFiles(gitDir, { HEAD: `${commit}\n`, commondir: `${commonDir}\n`, ...files }),
    linkFilterKeys(commonDir, gitDir),
  ]);
}

/** Moves an index with its time, from which git tells which entries it may trust. */
export async function moveIndex(from: string, to: string): Promise<void> {
  await rename(from, to).catch(async (error: unknown) => {
    if (!hasErrno(error, "EXDEV")) throw error;
    await copyIndex(from, to);
  });
}

export async function copyIndex(from: string, to: string): Promise<void> {
  const [{ atime, mtime }] = await Promise.all([stat(from), copyFile(from, to)]);
  await utimes(to, atime, mtime);
}

export async function writeGitFiles(gitDir: string, files: Registration["files"]): Promise<void> {
  await allFinished(
    Object.entries(files).map(async ([name, content]) => {
      if (content === undefined) return;
      if (name.includes("/")) await makeDir(dirname(join(gitDir, name)));
      await writeSmallFile(join(gitDir, name), content);
    }),
  );
}

/** What git keeps in a reftable repository so that older tools refuse it. */
const REFTABLE_FILES = {
  HEAD: "ref: refs/heads/.invalid\n",
  "refs/heads": "this repository uses the reftable format\n",
  "reftable/tables.list": "",
};

/** git-crypt looks for its keys in the git directory, not the common one. */
async function linkFilterKeys(commonDir: string, gitDir: string): Promise<void> {
  const [keys, link] = [join(commonDir, "git-crypt"), join(gitDir, "git-crypt")];
  if ((await pathExists(keys)) && !(await pathExists(link))) await symlink(keys, link);
}

function asidePath({ commonDir, gitDir }: WorkTree): string {
  return join(commonDir, "treelease", basename(gitDir));
}
