import { constants } from "node:fs";
import { type FileHandle, mkdtemp, open, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { diskSpaceAt, mapConcurrently, pathExists, unlessMissing } from "@treelease/system";
import { childOf, decodeName, pathIn } from "../names.js";

export interface Entry {
  name: string;
  /** A special file (a FIFO, a socket, a device) holds no content, and opening one can block. */
  kind: "file" | "folder" | "link" | "special";
}

/** Enough calls to keep libuv's threads busy, and few enough to leave the embedding program its turn. */
export const DISK_CONCURRENCY = 16;
const MIN_SCRATCH_BYTES = 2 ** 20;
const MAX_SMALL_FILE_BYTES = 64 * 2 ** 20;

/** The error for a tree that cannot be judged or saved whole, and so must stay. */
export function mustKeep(message: string, hint = "Look at it, and save by hand what you need."): TreeleaseError {
  return new TreeleaseError("resource_unavailable", message, { hint, reason: "must_keep" });
}

export async function readFolder(root: string, folder = ""): Promise<Entry[]> {
  const path = pathIn(root, folder);
  const plain = await readdir(path, { withFileTypes: true });
  const isGarbled = plain.some(({ name }) => name.includes("\ufffd"));
  const entries = isGarbled ? await readdir(path, { withFileTypes: true, encoding: "buffer" }) : plain;
  return entries.map((entry) => ({
    name: typeof entry.name === "string" ? entry.name : decodeName(entry.name),
    kind: entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "special",
  }));
}

/** Everything below a folder, named relative to `root`. No link is followed, and a missing folder is empty. */
export async function listTree(root: string, folder: string, skip?: ReadonlySet<string>): Promise<Entry[]> {
  const found: Entry[] = [];
  for (let level = [folder]; level.length > 0;) {
    const next: string[] = [];
    await mapConcurrently(level, DISK_CONCURRENCY, async (parent) => {
      for (const { name, kind } of (await unlessMissing(readFolder(root, parent))) ?? []) {
        const path = childOf(parent, name);
        if (skip?.has(path)) continue;
        found.push({ name: path, kind });
        if (kind === "folder") next.push(path);
      }
    });
    level = next;
  }
  return found;
}

/** Reads a file that somebody else controls: never through a link, and never waiting on a FIFO. */
export async function withPlainFile<T>(path: Buffer, use: (file: FileHandle, size: number) => Promise<T>): Promise<T> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw mustKeep(`${path} is not a plain file.`);
    return await use(file, stats.size);
  } finally {
    await file.close();
  }
}

export async function* chunksOf(file: FileHandle, size: number): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(size + 1, 2 ** 20));
  for (;;) {
    const { bytesRead } = await file.read(buffer, 0, buffer.length, null);
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

/** One of git's own small files as text, or `undefined` when it is missing. */
export function readSmallFile(root: string, path: string): Promise<string | undefined> {
  return unlessMissing(
    withPlainFile(pathIn(root, path), async (file, size) => {
      if (size > MAX_SMALL_FILE_BYTES) throw mustKeep(`${root}/${path} is too large to be one of git's own files.`);
      return decodeName(await file.readFile());
    }),
  );
}

/** Lends a private folder outside every repository. */
export async function withScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  // Cleanup has to work on a full disk, and cleanup begins with an inspection.
  const { freeBytes } = await diskSpaceAt(tmpdir());
  const parent = freeBytes < MIN_SCRATCH_BYTES && (await pathExists("/dev/shm")) ? "/dev/shm" : tmpdir();
  const dir = await mkdtemp(resolve(parent, "treelease-"));
  try {
    return await use(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
