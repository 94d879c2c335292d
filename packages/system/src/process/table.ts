import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { promisify } from "node:util";
import { mapInSlices } from "../concurrency.js";
import { KERNEL_THREAD_FLAG, listKernelThreads, readProcStat } from "./procfs.js";

export interface ProcessEntry {
  pid: number;
  parentPid: number;
  groupId: number;
  /** Opaque; with the boot and the pid it names one process for ever. */
  startTime: string;
  name: string;
  /** Suspended, as by Ctrl-Z. */
  isStopped: boolean;
}

const MAX_ROUNDS = 100;

/**
 * Every running process, each shown to `examine` on the way. Zombies and kernel threads hold nothing, and are left out.
 * A process can start an heir and end before we have looked at it. So newcomers are listed and examined in further
 * rounds, until a round in which none of them has ended.
 */
export async function listProcesses(
  examine?: (newcomers: ProcessEntry[], table: ProcessEntry[]) => Promise<unknown>,
): Promise<ProcessEntry[]> {
  if (process.platform !== "linux") {
    const table = await askPs(["-A"]);
    await examine?.(table, table);
    return table;
  }
  const seen = new Set(listKernelThreads());
  const table: ProcessEntry[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const pids = (await readdir("/proc")).map(Number).filter((pid) => Number.isInteger(pid) && !seen.has(pid));
    for (const pid of pids) seen.add(pid);
    const newcomers = (await mapInSlices(pids, readFromProc)).filter((entry) => entry !== undefined);
    table.push(...newcomers);
    if (newcomers.length > 0) await examine?.(newcomers, table);
    if (round > 0 && (await mapInSlices(pids, readFromProc)).every((entry) => entry !== undefined)) break;
  }
  return table;
}

export async function readProcess(pid: number): Promise<ProcessEntry | undefined> {
  return process.platform === "linux" ? readFromProc(pid) : (await askPs(["-p", String(pid)]))[0];
}

function readFromProc(pid: number): ProcessEntry | undefined {
  const stat = readProcStat(pid);
  if (!stat || stat.flags & KERNEL_THREAD_FLAG) return undefined;
  const { state, threads, parentPid, groupId, startTime, name } = stat;
  // A leader that has exited shows as a zombie while its other threads run on.
  if ((state === "Z" || state === "X") && threads <= 1) return undefined;
  return { pid, parentPid, groupId, startTime, name, isStopped: state === "T" };
}

/** Runs one of the system's own reporting tools, for which exit status 1 means that nothing matched. */
export async function askSystem(program: string, args: string[]): Promise<string> {
  const options = { env: { PATH: "/usr/bin:/bin:/usr/sbin:/sbin", LC_ALL: "C", TZ: "UTC" }, maxBuffer: 2 ** 28 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === 1 && "stdout" in error) return String(error.stdout);
    throw error;
  }
}

async function askPs(selection: string[]): Promise<ProcessEntry[]> {
  const columns = ["pid", "ppid", "pgid", "stat", "lstart", "comm"].flatMap((column) => ["-o", `${column}=`]);
  const output = await askSystem("ps", [...selection, ...columns]);
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s])\S* +(\w+ \w+ +\d+ [\d:]+ \d+) +(.*)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parentPid: Number(row[2]),
    groupId: Number(row[3]),
    startTime: row[5] ?? "",
    name: row[6] ?? "",
    isStopped: row[4] === "T",
  }));
}
