import { close, closeSync, open, openSync, read, readdirSync, readlinkSync, readSync } from "node:fs";
import { promisify } from "node:util";
import { hasErrno } from "../errno.js";

// The kernel answers for a process's status and links from its own tables, in a tenth of the time that a trip to the
// thread pool takes, so those are read directly, in slices. Its memory may be swapped out or locked, so that is not.

const [openFile, readChunk, closeFile] = [promisify(open), promisify(read), promisify(close)];
const statBuffer = Buffer.allocUnsafe(4096);

export function readProcStat(pid: number): string | undefined {
  return unlessHidden(() => {
    const fd = openSync(`/proc/${pid}/stat`, "r");
    try {
      return statBuffer.toString("utf8", 0, readSync(fd, statBuffer));
    } finally {
      closeSync(fd);
    }
  });
}

export function readProcLink(pid: number, name: string): string | undefined {
  return unlessHidden(() => readlinkSync(`/proc/${pid}/${name}`));
}

/** The links to what a process holds: its working directory, its program and its open files. */
export function listProcLinks(pid: number): string[] {
  return ["cwd", "exe", ...(unlessHidden(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => `fd/${fd}`)];
}

/** `readFile` would allocate 64 KiB and make more calls for each of these sizeless files. */
export async function readProcMemory(pid: number, name: "environ" | "cmdline" | "maps"): Promise<string | undefined> {
  let fd: number | undefined;
  try {
    fd = await openFile(`/proc/${pid}/${name}`, "r");
    const chunks: Buffer[] = [];
    for (;;) {
      const size = name === "maps" ? 4096 : 16_384;
      const { buffer, bytesRead } = await readChunk(fd, Buffer.allocUnsafe(size), 0, size, null);
      chunks.push(buffer.subarray(0, bytesRead));
      // Only the list of mappings comes in short pieces.
      if (bytesRead === 0 || (name !== "maps" && bytesRead < size)) return Buffer.concat(chunks).toString();
    }
  } catch (error) {
    if (isHidden(error)) return undefined;
    throw error;
  } finally {
    if (fd !== undefined) await closeFile(fd);
  }
}

function unlessHidden<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isHidden(error)) return undefined;
    throw error;
  }
}

/** The process is gone, or belongs to a user whom we may not look at. */
function isHidden(error: unknown): boolean {
  return hasErrno(error, "ENOENT", "ESRCH", "EACCES", "EPERM");
}
