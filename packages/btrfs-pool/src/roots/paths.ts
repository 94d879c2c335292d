import { lstat } from "node:fs/promises";
import { dirname, normalize } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { isInside, unlessMissing } from "@treelease/system";
import { invalid } from "../errors.js";
import { SUBVOLUME_INODE } from "../kernel/subvolumes.js";
import { ownPath } from "../volume/settings.js";

const MAX_NAME_BYTES = 255;

/** Refuses a path that is not in an area, or that gets there through a link or through another root. */
export async function checkPlace(pool: string, path: string): Promise<void> {
  const refuse = (why: string): Error =>
    invalid(`${JSON.stringify(path)} cannot be a root: ${why}`, `Use a plain path in a folder of ${pool}.`);
  if (typeof path !== "string" || normalize(path) !== path || /\0|\/$/.test(path))
    throw refuse("it is not normalised.");
  if (!isInside(path, pool) || path === pool || isInside(path, ownPath(pool))) throw refuse("it is not in an area.");
  if (path.split("/").some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES)) throw refuse("a name is too long.");
  const folders = [];
  for (let folder = dirname(path); folder !== pool; folder = dirname(folder)) folders.push(folder);
  for (const stats of await Promise.all(folders.map((folder) => unlessMissing(lstat(folder))))) {
    if (stats && !stats.isDirectory()) throw refuse("a link or a file is on its way.");
    if (stats?.ino === SUBVOLUME_INODE) throw refuse("it lies inside another root.");
  }
}

export async function isSubvolume(path: string | Buffer): Promise<boolean> {
  const stats = await unlessMissing(lstat(path));
  return stats?.ino === SUBVOLUME_INODE && stats.isDirectory();
}

export async function checkRoot(pool: string, path: string): Promise<void> {
  const [, exists] = await Promise.all([checkPlace(pool, path), isSubvolume(path).catch(() => false)]);
  if (exists) return;
  throw new TreeleaseError("resource_not_found", `There is no root at ${path}.`, { hint: "It may have been deleted." });
}

export function takenError(path: string): Error {
  return invalid(`${path} exists already.`, "Delete it first, or use another path.", "exists");
}
