import { createHash } from "node:crypto";
import { lstat } from "node:fs/promises";
import { relative } from "node:path";
import { mapConcurrently, unlessMissing } from "@treelease/system";
import { pathIn } from "../names.js";
import { DISK_CONCURRENCY } from "./disk.js";
import type { Scan } from "./scan.js";

/** Whether anything but its own commits is unsaved. */
export function holdsMoreThanCommits({ loose, staged, operations, lfs, submodules, dependents }: Scan): boolean {
  const lists = [
    loose.edited,
    loose.deleted,
    loose.untracked,
    staged,
    operations.names,
    lfs.unsaved,
    submodules,
    dependents,
  ];
  return lists.some((list) => list.length > 0);
}

export function holdsWork(scan: Scan): boolean {
  return scan.commits.ids.length > 0 || holdsMoreThanCommits(scan);
}

/** Every unsaved file of a work tree and of its submodules, and whether it is on the disk. */
export function listLooseFiles({ loose, staged, stagedOnDisk, submodules }: Scan): Map<string, "present" | "deleted"> {
  const files = new Map<string, "present" | "deleted">();
  for (const { path } of staged) files.set(path, stagedOnDisk.has(path) ? "present" : "deleted");
  for (const path of loose.deleted) files.set(path, "deleted");
  for (const path of [...loose.edited, ...loose.untracked]) files.set(path, "present");
  for (const { path, scan } of submodules) {
    if (path !== undefined) for (const [name, state] of listLooseFiles(scan)) files.set(`${path}/${name}`, state);
  }
  return files;
}

/** The unsaved paths as a person counts them: a nested git directory is one, and so is a submodule's history. */
export function listPaths(scan: Scan): string[] {
  const paths = new Set([...listLooseFiles(scan).keys()].map(withoutGitInternals));
  for (const path of scan.lfs.unsaved) paths.add(`.git/${path}`);
  if (scan.dependents.length > 0) paths.add(".git/worktrees");
  for (const { path, scan: inner } of scan.submodules) {
    if (path === undefined) paths.add(`.git/${relative(scan.gitDir, inner.gitDir)}`);
    else if (inner.commits.ids.length > 0 || listLooseFiles(inner).size === 0) paths.add(path);
  }
  return [...paths].sort();
}

export function withoutGitInternals(path: string): string {
  return path.replace(/(\/\.git)\/.*/s, "$1");
}

/** The size of the unsaved files, and a fingerprint of all the unsaved work. No program can set a change time back. */
export async function measure(scan: Scan): Promise<{ bytes: number; fingerprint: string }> {
  const { dir, gitDir, head, staged, commits, operations, lfs } = scan;
  const files = [...listLooseFiles({ ...scan, submodules: [] })].sort(([a], [b]) => (a < b ? -1 : 1));
  const paths = [
    ...files.filter(([, state]) => state === "present").map(([path]) => pathIn(dir, path)),
    ...[...operations.files, ...lfs.unsaved].sort().map((path) => pathIn(gitDir, path)),
  ];
  let bytes = 0;
  const stamps = await mapConcurrently(paths, DISK_CONCURRENCY, async (path) => {
    const stats = await unlessMissing(lstat(path, { bigint: true }));
    bytes += Number(stats?.size ?? 0);
    return `${stats?.size} ${stats?.mode} ${stats?.mtimeNs} ${stats?.ctimeNs}`;
  });
  const hash = createHash("sha256");
  hash.update(JSON.stringify([head, files, stamps, staged, commits, operations.names, scan.dependents]));
  for (const { scan: inner } of scan.submodules.toSorted((a, b) => (a.scan.gitDir < b.scan.gitDir ? -1 : 1))) {
    const measured = await measure(inner);
    bytes += measured.bytes;
    hash.update(measured.fingerprint);
  }
  return { bytes, fingerprint: hash.digest("hex").slice(0, 32) };
}
