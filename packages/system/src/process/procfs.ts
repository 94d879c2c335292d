import { close, open, read, readdir, readlink } from "node:fs";
import { promisify } from "node:util";
import { hasErrno } from "../errno.js";

// The callback forms: a scan makes hundreds of these calls, and `fs/promises` triples their cost.
const [openFile, readChunk, closeFile] = [promisify(open), promisify(read), promisify(close)];
const [readLink, readNames] = [promisify(readlink), promisify(readdir)];
const CHUNK_BYTES = 4000;

/** Nothing, for a process that is gone or that belongs to a user whom we may not look at. */
async function unlessHidden<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return undefined;
    throw error;
  }
}

export function readProcFile(pid: number, name: string): Promise<string | undefined> {
  return unlessHidden(readUnsized(`/proc/${pid}/${name}`, name === "stat"));
}

export function readProcLink(pid: number, name: string): Promise<string | undefined> {
  return unlessHidden(readLink(`/proc/${pid}/${name}`));
}

export async function readProcDir(pid: number, name: string): Promise<string[]> {
  return (await unlessHidden(readNames(`/proc/${pid}/${name}`))) ?? [];
}

// `readFile` would allocate 64 KiB and make five calls for each of these sizeless files.
async function readUnsized(path: string, isShort: boolean): Promise<string> {
  const fd = await openFile(path, "r");
  try {
    const chunks: Buffer[] = [];
    for (let size = CHUNK_BYTES; ; size = Math.min(size * 4, 2 ** 18)) {
      const { buffer, bytesRead } = await readChunk(fd, Buffer.allocUnsafe(size), 0, size, null);
      chunks.push(buffer.subarray(0, bytesRead));
      if (bytesRead === 0 || isShort) return Buffer.concat(chunks).toString();
    }
  } finally {
    await closeFile(fd);
  }
}
