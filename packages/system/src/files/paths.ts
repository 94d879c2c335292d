import { lstat } from "node:fs/promises";
import { unlessMissing } from "../errno.js";

/** Whether `path` is `dir` or lies below it. Both are absolute and normalised. */
export function isInside(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith("/") ? dir : `${dir}/`);
}

/** Whether anything, even a dangling link, is at a path. A path that cannot be examined throws. */
export async function pathExists(path: string | Buffer): Promise<boolean> {
  return (await unlessMissing(lstat(path))) !== undefined;
}
