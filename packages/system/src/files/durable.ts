import { closeSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { randomId } from "../digest.js";
import { hasErrno } from "../errno.js";
import { openFile, syncFile, writeSmallFile } from "./small.js";

export interface WriteOptions {
  /** Default: 0600. */
  mode?: number | undefined;
  /** False skips the flushes, for what may be lost with the power. The write is atomic either way. */
  durable?: boolean | undefined;
}

export const TEMPORARY_PREFIX = ".tmp-";

/** Replaces a file in one step. The rename is the commit point; a reader sees the old content or the new. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { mode = 0o600, durable = true }: WriteOptions = {},
): Promise<void> {
  const temporary = join(dirname(path), `${TEMPORARY_PREFIX}${randomId()}`);
  const fd = await withParentDir(path, () => openFile(temporary, "wx", mode));
  try {
    await writeSmallFile(fd, content);
    if (durable) await syncFile(fd);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
  if (durable) await syncPath(dirname(path));
}

/** Flushes a file, or a directory's list of names. */
export async function syncPath(path: string | Buffer): Promise<void> {
  const fd = await openFile(path, "r");
  try {
    await syncFile(fd);
  } finally {
    closeSync(fd);
  }
}

/** A recursive `mkdir` that tells the truth: Node's reports a full disk as a missing file. Returns the first folder made. */
export async function makeDir(path: string, mode?: number): Promise<string | undefined> {
  try {
    return await mkdir(path, { recursive: true, mode });
  } catch (error) {
    if (!hasErrno(error, "ENOENT") || dirname(path) === path) throw error;
    const first = await makeDir(dirname(path), mode);
    await mkdir(path, { mode }).catch((cause: unknown) => hasErrno(cause, "EEXIST") || Promise.reject(cause));
    return first ?? path;
  }
}

/** Makes a directory and its missing parents, for the owner's eyes only. */
export async function makePrivateDir(path: string): Promise<void> {
  const dir = resolve(path);
  const first = await makeDir(dir, 0o700);
  if (first === undefined) return;
  for (let made = dir; made.length >= first.length; made = dirname(made)) await syncPath(dirname(made));
}

/** Runs something that creates `path`, making the parent directory only if it turns out to be missing. */
export async function withParentDir<T>(path: string, create: () => Promise<T>): Promise<T> {
  try {
    return await create();
  } catch (error) {
    if (!hasErrno(error, "ENOENT")) throw error;
    await makePrivateDir(dirname(path));
    return create();
  }
}
