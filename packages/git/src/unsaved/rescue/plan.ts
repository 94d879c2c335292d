import { lstat } from "node:fs/promises";
import { basename, dirname, relative, resolve } from "node:path";
import { isInside, mapConcurrently, pathExists } from "@treelease/system";
import { pathIn } from "../../names.js";
import type { WorkTree } from "../../work-tree.js";
import { DISK_CONCURRENCY, listTree, mustKeep, readSmallFile } from "../disk.js";
import { gitDirOf } from "../guard/layout.js";
import type { Repository } from "../guard/repository.js";
import { GITLINK, hashFiles, lookUpObjects } from "../objects.js";
import { REMOVED, type Scan } from "../scan.js";
import { listLooseFiles } from "../summary.js";
import { type Contents, FILES, GIT, isPlainPath, type SavedEntry } from "./manifest.js";

type Roots = Pick<WorkTree, "dir" | "gitDir">;

const MOVE_IT = "Save its work and remove it (git worktree remove). Until then the workspace is kept.";

/** Lists what a rescue has to hold, and throws if that would not be all of the work. */
export async function planRescue(repository: Repository, scan: Scan): Promise<Contents> {
  const [dependent] = flatten(scan).flatMap(({ dependents }) => dependents);
  if (dependent !== undefined) throw mustKeep(`The worktree ${dependent} depends on ${scan.gitDir}.`, MOVE_IT);
  const loose = [...listLooseFiles({ ...scan, submodules: [] })];
  const pathsThatAre = (wanted: string): string[] =>
    loose.filter(([, state]) => state === wanted).map(([path]) => path);
  const present = pathsThatAre("present");
  const paths = new Set([
    ...[...present, ...scan.loose.emptyFolders].map((path) => `${FILES}/${path}`),
    ...[...scan.operations.files, ...scan.lfs.unpushed].map((path) => `${GIT}/${path}`),
  ]);

  // A submodule goes whole, with its git directory: no other repository could take its commits.
  const whole = new Set<string>();
  const disposed = flatten(scan).flatMap(({ dir, loose }) => loose.disposed.map((path) => `${dir}/${path}`));
  const takeWhole = async (folder: string): Promise<void> => {
    const saved = savedPathOf(scan, folder);
    if (saved === undefined || [...whole].some((outer) => isInside(saved, outer))) return;
    whole.add(saved);
    const skipped = new Set(disposed.map((path) => relative(folder, path)));
    for (const { name, kind } of await listTree(folder, "", skipped))
      if (kind !== "special") paths.add(`${saved}/${name}`);
  };
  for (const inner of flatten(scan).slice(1)) {
    await takeWhole(inner.dir);
    await takeWhole(inner.gitDir);
    // An edited copy can lie in a disposable folder.
    for (const path of inner.loose.untracked) paths.add(`${savedPathOf(scan, inner.dir)}/${path}`);
  }

  const gitLinks: Contents["gitLinks"] = [];
  for (const path of paths) {
    if (/\/worktrees\/[^/]+\/gitdir$/.test(path)) await assertNoDependent(scan, path);
    if (basename(path) !== ".git" || !(await lstat(sourceOf(scan, path))).isFile()) continue;
    const folder = sourceOf(scan, dirname(path)).toString();
    const target = await gitDirOf(folder);
    if (target === undefined) continue;
    const gitDir = savedPathOf(scan, target);
    if (gitDir === undefined || (gitDir.startsWith(`${GIT}/`) && !gitDir.startsWith(`${GIT}/modules/`))) {
      throw mustKeep(`${folder} is a worktree of another repository, and cannot be carried.`, MOVE_IT);
    }
    await takeWhole(target);
    gitLinks.push({ folder: dirname(path), gitDir });
  }

  let bytes = 0;
  const entries = await mapConcurrently([...paths].sort(), DISK_CONCURRENCY, async (path): Promise<SavedEntry> => {
    const stats = await lstat(sourceOf(scan, path));
    if (stats.isFile()) bytes += stats.size;
    return { path, kind: stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "link", mode: stats.mode & 0o777 };
  });
  const { staged, stagedBytes } = await planStaged(repository, scan, entries);
  const { intended } = scan.loose;
  const gitlinks = new Set(staged.filter(({ mode }) => mode === GITLINK).map(({ path }) => path));
  const deleted = repository.hasFiles ? pathsThatAre("deleted").filter((path) => !gitlinks.has(path)) : [];
  const odd = [...deleted, ...staged.map(({ path }) => path)].find((path) => !isPlainPath(`${FILES}/${path}`));
  if (odd !== undefined) throw mustKeep(`The index names ${JSON.stringify(odd)}, which is no path within the tree.`);
  const tips = scan.commits.tips;
  return { entries, whole: [...whole], gitLinks, deleted, intended, staged, tips, bytes: bytes + stagedBytes };
}

/** Where a rescue's path is in a tree. */
export function sourceOf({ dir, gitDir }: Roots, path: string): Buffer {
  return pathIn(path.startsWith(`${GIT}/`) ? gitDir : dir, path.slice(path.indexOf("/") + 1));
}

function savedPathOf({ dir, gitDir }: Roots, path: string): string | undefined {
  if (path === dir || path === gitDir) return undefined;
  if (isInside(path, gitDir)) return `${GIT}/${relative(gitDir, path)}`;
  return isInside(path, dir) ? `${FILES}/${relative(dir, path)}` : undefined;
}

function flatten(scan: Scan): Scan[] {
  return [scan, ...scan.submodules.flatMap((submodule) => flatten(submodule.scan))];
}

async function assertNoDependent(scan: Scan, path: string): Promise<void> {
  const folder = sourceOf(scan, dirname(path)).toString();
  const gitFile = resolve(folder, (await readSmallFile(folder, "gitdir"))?.trimEnd() ?? "");
  if (isInside(gitFile, scan.dir) || !(await pathExists(gitFile))) return;
  throw mustKeep(`The worktree ${dirname(gitFile)} depends on a repository within ${scan.dir}.`, MOVE_IT);
}

/** A staged blob is stored by itself only when it differs from the file that is saved anyway. */
async function planStaged({ git }: Repository, scan: Scan, entries: readonly SavedEntry[]) {
  const saved = new Set(entries.filter(({ kind }) => kind === "file").map(({ path }) => path));
  const blobs = scan.staged.filter(({ mode }) => mode !== REMOVED && mode !== GITLINK);
  const onDisk = blobs.map(({ path }) => path).filter((path) => saved.has(`${FILES}/${path}`));
  const ids = await hashFiles(git, onDisk, ["--no-filters"]);
  const idOnDisk = new Map(onDisk.map((path, at) => [path, ids[at]]));
  const staged: Contents["staged"] = scan.staged.map((entry) => {
    const { path, mode, id, stage } = entry;
    if (mode === REMOVED || mode === GITLINK) return entry;
    const folder = idOnDisk.get(path) === id ? FILES : stage === 0 ? "staged" : `conflicts/${stage}`;
    return { ...entry, stored: `${folder}/${path}` };
  });
  const objects = await lookUpObjects(
    git,
    storedApart(staged).map(({ id }) => id),
  );
  if (objects.includes(undefined)) throw mustKeep(`The index of ${scan.dir} names content that its repository lacks.`);
  return { staged, stagedBytes: objects.reduce((sum, object) => sum + (object?.size ?? 0), 0) };
}

export function storedApart(staged: Contents["staged"]): { id: string; path: string }[] {
  return staged.flatMap(({ id, stored }) => (stored && !stored.startsWith(`${FILES}/`) ? { id, path: stored } : []));
}
