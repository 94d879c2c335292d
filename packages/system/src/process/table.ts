import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { promisify } from "node:util";
import { mapInSlices } from "../concurrency.js";
import { readProcStat } from "./procfs.js";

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

const KERNEL_THREAD_FLAG = 0x20_0000;

/** Every running process. Zombies and kernel threads hold nothing, and are left out. */
export async function listProcesses(): Promise<ProcessEntry[]> {
  if (process.platform !== "linux") return askPs(["-A"]);
  const pids = (await readdir("/proc")).map(Number).filter(Number.isInteger);
  return (await mapInSlices(pids, readFromProc)).filter((entry) => entry !== undefined);
}

export async function readProcess(pid: number): Promise<ProcessEntry | undefined> {
  return process.platform === "linux" ? readFromProc(pid) : (await askPs(["-p", String(pid)]))[0];
}

function readFromProc(pid: number): ProcessEntry | undefined {
  const stat = readProcStat(pid);
  if (!stat) return undefined;
  // The name stands in brackets and may itself hold brackets and spaces.
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  // A leader that has exited shows as a zombie while its other threads run on.
  const isDead = (fields[0] === "Z" || fields[0] === "X") && Number(fields[17]) <= 1;
  if (isDead || Number(fields[6]) & KERNEL_THREAD_FLAG) return undefined;
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  const [parentPid, groupId] = [Number(fields[1]), Number(fields[2])];
  return { pid, parentPid, groupId, startTime: fields[19] ?? "", name, isStopped: fields[0] === "T" };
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

export async function askPs(selection: string[]): Promise<ProcessEntry[]> {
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
