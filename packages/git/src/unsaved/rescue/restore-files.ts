import { chmod, lstat, mkdir, rm } from "node:fs/promises";
import { dirname, relative } from "node:path";
import { throwIfAborted } from "@treelease/resource-contract";
import { mapConcurrently, unlessMissing } from "@treelease/system";
import { encodeName, foldersAbove, pathIn } from "../../names.js";
import { runGit } from "../../runner.js";
import type { WorkTree } from "../../work-tree.js";
import { DISK_CONCURRENCY } from "../disk.js";
import { operatorGit } from "../guard/settings.js";
import { OPERATION_FILE } from "../history/operations.js";
import type { SavedLocation } from "../types.js";
import { copyEntry, createFile } from "./copy.js";
import type { Replacements } from "./defuse.js";
import { FILES, GIT, type Manifest } from "./manifest.js";
import { sourceOf } from "./plan.js";

/** Lays a rescue's files over a new tree. Whatever stands in a path's way, a link above all, is replaced. */
export async function restoreFiles(
  tree: WorkTree,
  manifest: Manifest,
  replacements: Replacements,
  options: SavedLocation,
): Promise<void> {
  const statOf = (path: string) => unlessMissing(lstat(sourceOf(tree, path)));
  const clear = (path: string): Promise<void> => rm(sourceOf(tree, path), { recursive: true, force: true });
  const foldersOf = (path: string): string[] => foldersAbove(path).slice(1);
  const isReachable = async (path: string): Promise<boolean> => {
    for (const folder of foldersOf(path)) if (!(await statOf(folder))?.isDirectory()) return false;
    return true;
  };
  for (const path of [...manifest.deleted.map((name) => `${FILES}/${name}`), ...manifest.whole]) {
    if (await isReachable(path)) await clear(path);
  }

  const entries = manifest.entries.filter(({ path }) => belongsInTree(path) && replacements.get(path) !== null);
  const folders = entries.flatMap(({ path, kind }) => foldersOf(kind === "folder" ? `${path}/` : path));
  const linked = manifest.gitLinks.flatMap(({ folder }) => foldersOf(`${folder}/`));
  for (const folder of new Set([...folders, ...linked])) {
    if ((await statOf(folder))?.isDirectory()) continue;
    await clear(folder);
    await mkdir(sourceOf(tree, folder));
  }
  await mapConcurrently(entries, DISK_CONCURRENCY, async ({ path, kind, mode }) => {
    throwIfAborted(options.signal);
    const target = sourceOf(tree, path);
    if (kind === "folder") return chmod(target, mode | 0o700);
    await clear(path);
    const content = replacements.get(path);
    if (typeof content !== "string") return copyEntry(pathIn(options.filesDir, path), target, mode);
    return createFile(target, mode, (file) => file.writeFile(encodeName(content)));
  });

  // A submodule and its git directory name each other by relative paths, which differ in the new tree.
  for (const link of manifest.gitLinks) {
    const [folder = "", gitDir = ""] = [link.folder, link.gitDir].map((path) => sourceOf(tree, path).toString());
    await clear(`${link.folder}/.git`);
    await createFile(pathIn(folder, ".git"), 0o644, (file) => file.writeFile(`gitdir: ${relative(folder, gitDir)}\n`));
    const config = `${link.gitDir}/config`;
    if (!(await isReachable(config)) || !(await statOf(config))?.isFile()) continue;
    const operands = ["core.worktree", relative(gitDir, folder)];
    await runGit(operatorGit(options), { verb: "config", flags: [`--file=${gitDir}/config`], operands });
  }
}

/** Of a git directory, only paused operations and submodules are laid back as files. */
function belongsInTree(path: string): boolean {
  if (!path.startsWith(`${GIT}/`)) return path.startsWith(`${FILES}/`);
  return dirname(path).startsWith(`${GIT}/modules`) || OPERATION_FILE.test(path.slice(GIT.length + 1));
}
