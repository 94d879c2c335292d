import { lstat, realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { allFinished, unlessMissing } from "@treelease/system";
import { pathIn } from "../../names.js";
import type { WorkTree } from "../../work-tree.js";
import { listTree, mustKeep, readFolder, readSmallFile } from "../disk.js";

const FOLDERS_THAT_GIT_READS = /^(refs|logs|objects|reftable|info|lfs|worktrees|rebase-\w+|sequencer)$/;
const NEVER_OPENED = /^(hooks|git-crypt|fsmonitor--daemon\.ipc)$/;

/** The real path that a folder's `.git` leads to. `undefined` when it is missing, a link, or leads nowhere. */
export async function gitDirOf(dir: string): Promise<string | undefined> {
  const stats = await unlessMissing(lstat(pathIn(dir, ".git")));
  if (stats?.isDirectory()) return realpath(pathIn(dir, ".git"));
  const target = stats?.isFile() ? /^gitdir: (.*?)[\r\n]*$/s.exec((await readSmallFile(dir, ".git")) ?? "") : null;
  return target?.[1] ? unlessMissing(realpath(resolve(dir, target[1]))) : undefined;
}

/** Refuses a tree whose `.git` no longer leads to the repository that was recorded for it. */
export async function assertRecordedLayout({ kind, dir, gitDir, commonDir }: WorkTree): Promise<void> {
  const [stats, found] = await allFinished([unlessMissing(lstat(dir)), gitDirOf(dir)]);
  if (!stats?.isDirectory()) throw mustKeep(`${dir} is missing, or is not a directory.`);
  if (found !== gitDir) throw mustKeep(`${dir}/.git is missing, or does not lead to ${gitDir}.`);
  if (kind === "worktree") await assertCommonDir(gitDir, commonDir);
}

/** Git finds refs through this file, whatever `GIT_COMMON_DIR` says. */
export async function assertCommonDir(gitDir: string, commonDir: string): Promise<void> {
  const target = ((await readSmallFile(gitDir, "commondir")) ?? "").replace(/[\r\n]+$/, "");
  if ((await unlessMissing(realpath(resolve(gitDir, target)))) === commonDir) return;
  throw mustKeep(`${join(gitDir, "commondir")} does not lead to ${commonDir}.`);
}

/** Refuses a git directory in which git would follow a link to other data, or wait on a FIFO. */
export async function assertSelfContained(gitDir: string, { mayBorrow = false } = {}): Promise<void> {
  const top = (await readFolder(gitDir)).filter(({ name }) => !NEVER_OPENED.test(name));
  const folders = top.filter(({ name, kind }) => kind === "folder" && FOLDERS_THAT_GIT_READS.test(name));
  const below = await allFinished(folders.map(({ name }) => listTree(gitDir, name)));
  const odd = [top, ...below].flat().find(({ kind }) => kind === "link" || kind === "special");
  if (odd) throw mustKeep(`${gitDir}/${odd.name} is ${odd.kind === "link" ? "a link" : "a special file"}.`);
  if (mayBorrow || !(await readSmallFile(gitDir, "objects/info/alternates"))?.trim()) return;
  throw mustKeep(`${gitDir} borrows another repository's objects (objects/info/alternates).`);
}
