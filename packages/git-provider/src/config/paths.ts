/** Whether a path stays inside a work tree and out of its `.git`. A leading `./` and a trailing slash are fine. */
export function isCleanRelativePath(path: string): boolean {
  const parts = normalizeRelativePath(path).split("/");
  const isClean = (part: string): boolean => !/^(|\.|\.\.|\.git)$/i.test(part);
  return path.length <= 4096 && !path.includes("\0") && parts.every(isClean);
}

export function normalizeRelativePath(path: string): string {
  return path.replace(/^(\.\/)+|\/$/g, "");
}

/** Sparse patterns are lines, so a folder's name cannot hold a line break. */
export function isSparseFolder(path: string): boolean {
  return isCleanRelativePath(path) && !/[\r\n]/.test(path);
}

export const MAX_LIST_LENGTH = 1000;
