import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { sleep } from "../concurrency.js";
import { hasErrno } from "../errno.js";
import { readSmallFile } from "../files/small.js";

// The kernel answers for a process's status and links from its own tables, in a tenth of the time that a trip to the
// thread pool takes, so those are read directly, in slices. Its memory may be swapped out or locked, so that is not.

const statBuffer = Buffer.allocUnsafe(4096);
export const KERNEL_THREAD_FLAG = 0x20_0000;
const EXITING_FLAG = 0x4;
const MAX_CLIMBS = 2048;
const EXEC_WAIT_MS = 1000;

/** The fields of `/proc/PID/stat` that we use. */
interface ProcStat {
  name: string;
  state: string;
  parentPid: number;
  groupId: number;
  flags: number;
  threads: number;
  startTime: string;
  /** Undefined while a new program is being loaded: the kernel notes where the code is only after the environment. */
  environmentBytes: number | undefined;
}

export function readProcStat(pid: number): ProcStat | undefined {
  const text = unlessHidden(() => {
    const fd = openSync(`/proc/${pid}/stat`, "r");
    try {
      return statBuffer.toString("utf8", 0, readSync(fd, statBuffer));
    } finally {
      closeSync(fd);
    }
  });
  if (!text) return undefined;
  // The name stands in brackets and may itself hold brackets and spaces.
  const nameEnd = text.lastIndexOf(")");
  const fields = text.slice(nameEnd + 2).split(" ");
  const field = (number: number): string => fields[number - 3] ?? "";
  return {
    name: text.slice(text.indexOf("(") + 1, nameEnd),
    state: field(3),
    parentPid: Number(field(4)),
    groupId: Number(field(5)),
    flags: Number(field(9)),
    threads: Number(field(20)),
    startTime: field(22),
    environmentBytes: field(26) === "0" ? undefined : Number(field(51)) - Number(field(50)),
  };
}

/** The environment that a process started with. It reads as empty or cut short during an `exec`, which is waited out. */
export async function readProcEnvironment(pid: number): Promise<Buffer | undefined> {
  const deadline = performance.now() + EXEC_WAIT_MS;
  for (;;) {
    const bytes = await readProcMemory(pid, "environ");
    if (bytes === undefined || bytes.at(-1) === 0) return bytes;
    const stat = readProcStat(pid);
    if (!stat || stat.flags & EXITING_FLAG) return undefined;
    if (stat.environmentBytes === bytes.length || performance.now() > deadline) return bytes;
    await sleep(1);
  }
}

/** For a folder whose path is too long for the kernel to spell, this is the nearest one above it that is not. */
export function readProcLink(pid: number, name: string): string | undefined {
  let [link, fd]: [string, number?] = [`/proc/${pid}/${name}`];
  try {
    return unlessHidden(() => {
      for (let climbs = 0; climbs < MAX_CLIMBS; climbs++) {
        try {
          return readlinkSync(link);
        } catch (error) {
          if (!hasErrno(error, "ENAMETOOLONG")) throw error;
        }
        const above = openSync(`${link}/..`, "r");
        if (fd !== undefined) closeSync(fd);
        [link, fd] = [`/proc/self/fd/${above}`, above];
      }
      return undefined;
    });
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** The links to what a process holds: its working directory, its program and its open files. */
export function listProcLinks(pid: number): string[] {
  return ["cwd", "exe", ...(unlessHidden(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => `fd/${fd}`)];
}

export async function readProcMemory(pid: number, name: "environ" | "cmdline" | "maps"): Promise<Buffer | undefined> {
  try {
    return await readSmallFile(
      `/proc/${pid}/${name}`,
      name === "maps" ? { comesInPieces: true } : { usualBytes: 16_384 },
    );
  } catch (error) {
    if (isHidden(error)) return undefined;
    throw error;
  }
}

/** Most of a machine's processes are the kernel's own threads, which are all children of one. */
export function listKernelThreads(): number[] {
  if (!((readProcStat(2)?.flags ?? 0) & KERNEL_THREAD_FLAG)) return [];
  return (unlessHidden(() => readFileSync("/proc/2/task/2/children", "latin1")) ?? "").split(" ").map(Number);
}

function unlessHidden<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isHidden(error)) return undefined;
    throw error;
  }
}

/** The process is gone, or belongs to a user whom we may not look at, or its file lies too deep to name. */
function isHidden(error: unknown): boolean {
  return hasErrno(error, "ENOENT", "ESRCH", "EACCES", "EPERM", "ENOTDIR");
}
