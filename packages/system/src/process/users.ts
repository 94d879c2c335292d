import { LEASE_ENV } from "@treelease/resource-contract";
import { mapConcurrently, mapInSlices } from "../concurrency.js";
import { isInside } from "../files/paths.js";
import { listProcLinks, readProcLink, readProcMemory } from "./procfs.js";
import { type StopOptions, stopProcesses } from "./stop.js";
import { askSystem, listProcesses, type ProcessEntry } from "./table.js";

export interface StrayOptions extends StopOptions {
  /** The value of the lease's marker variable. Processes that bear it are the lease's own. */
  marker: string;
  /** The variable that holds it. Default: the lease's. */
  markerName?: string | undefined;
  /** Names processes that are ours though they bear no marker, such as those of a group that we started. */
  isOwn?: ((entry: ProcessEntry) => boolean) | undefined;
  /** Also stop every process that uses this directory, whoever started it. */
  everyUserOf?: string | undefined;
}

/**
 * The processes that use a directory, given by its real path: those that stand in it, hold or map a file in it, or
 * name it on their command line. Our own and our ancestors' command lines do not count, as they may be asking for this.
 */
export async function findUsers(dir: string): Promise<ProcessEntry[]> {
  return usersAmong(await listProcesses(), dir);
}

/** Only the processes that stand in a directory or hold a file open in it: the uses that follow it through a rename. */
export async function findHolders(dir: string): Promise<ProcessEntry[]> {
  return process.platform === "linux" ? holdersAmong(await listProcesses(), dir) : findUsers(dir);
}

/** The processes that bear a lease's marker, with their descendants; never ourselves or our ancestors. */
export async function findStrays(
  { marker, markerName = LEASE_ENV.marker, isOwn, everyUserOf }: StrayOptions,
  table?: ProcessEntry[],
): Promise<ProcessEntry[]> {
  const processes = table ?? (await listProcesses());
  const spared = selfAndAncestors(processes);
  const others = processes.filter(({ pid }) => !spared.has(pid));
  const wanted = `\0${markerName}=${marker}\0`;
  // Without /proc no other process's environment can be read reliably, so none is called ours.
  const marked = await filterConcurrently(process.platform === "linux" ? others : [], async ({ pid }) =>
    `\0${await readProcMemory(pid, "environ")}`.includes(wanted),
  );
  const users = everyUserOf === undefined ? [] : await usersAmong(processes, everyUserOf);
  const own = isOwn ? others.filter(isOwn) : [];
  const strays = new Set([...marked, ...own, ...users].map(({ pid }) => pid).filter((pid) => !spared.has(pid)));
  // A set's iterator also visits what is added on the way.
  for (const parent of strays) for (const entry of others) if (entry.parentPid === parent) strays.add(entry.pid);
  return others.filter(({ pid }) => strays.has(pid));
}

/** Stops a lease's own processes. Returns those that survived, which keep the workspace in use. */
export function stopStrays(options: StrayOptions): Promise<ProcessEntry[]> {
  // A child that has lost its marker is known only through its parent, which may die first.
  const known = new Map<number, string>();
  return stopProcesses(async () => {
    const table = await listProcesses();
    for (const { pid, startTime } of await findStrays(options, table)) known.set(pid, startTime);
    return table.filter(({ pid, startTime }) => known.get(pid) === startTime);
  }, options);
}

/** Stops a lease's own processes, and returns whoever still uses its directory. */
export async function vacate(dir: string, options: StrayOptions): Promise<ProcessEntry[]> {
  const table = await listProcesses();
  const [strays, users] = await Promise.all([findStrays(options, table), usersAmong(table, dir)]);
  if (strays.length === 0) return users;
  const survivors = await stopStrays(options);
  return survivors.length > 0 ? survivors : findUsers(dir);
}

async function usersAmong(processes: ProcessEntry[], dir: string): Promise<ProcessEntry[]> {
  const spared = selfAndAncestors(processes);
  if (process.platform !== "linux") {
    const pids = await askLsofAndPs(dir, spared);
    return processes.filter(({ pid }) => pids.has(pid));
  }
  const [holding, naming] = await Promise.all([
    holdersAmong(processes, dir),
    filterConcurrently(processes, async ({ pid }) => {
      const [commandLine, maps] = await Promise.all([
        spared.has(pid) ? "" : readProcMemory(pid, "cmdline"),
        pid === process.pid ? "" : readProcMemory(pid, "maps"),
      ]);
      return mentions(commandLine ?? "", dir) || maps?.includes(` ${dir}/`) === true;
    }),
  ]);
  return [...new Set([...holding, ...naming])];
}

async function holdersAmong(processes: ProcessEntry[], dir: string): Promise<ProcessEntry[]> {
  const links = await mapInSlices(processes, (entry) => listProcLinks(entry.pid).map((link) => ({ entry, link })));
  const holders = await mapInSlices(links.flat(), ({ entry, link }) =>
    isInside(readProcLink(entry.pid, link) ?? "", dir) ? [entry] : [],
  );
  return [...new Set(holders.flat())];
}

export async function askLsofAndPs(dir: string, spared: Set<number>): Promise<Set<number>> {
  const [open, commands] = await Promise.all([
    askSystem("lsof", ["-n", "-P", "-w", "-F", "pn"]),
    askSystem("ps", ["-A", "-ww", "-o", "pid=", "-o", "args="]),
  ]);
  const pids = new Set<number>();
  let pid = 0;
  for (const line of open.split("\n")) {
    if (line.startsWith("p")) pid = Number(line.slice(1));
    else if (line.startsWith("n") && isInside(line.slice(1), dir)) pids.add(pid);
  }
  for (const line of commands.split("\n")) {
    const named = Number.parseInt(line, 10);
    if (!spared.has(named) && mentions(line, dir)) pids.add(named);
  }
  return pids;
}

/** Whether a command line names the directory or something in it, and not a longer path that contains its name. */
function mentions(commandLine: string, dir: string): boolean {
  const parts = commandLine.split(dir);
  const endsOtherPath = (before = ""): boolean => /\/[\w.-]*\w$/.test(before.slice(-256));
  return parts.slice(1).some((after, index) => !/^[\w.-]/.test(after) && !endsOtherPath(parts[index]));
}

function selfAndAncestors(processes: ProcessEntry[]): Set<number> {
  const parents = new Map(processes.map(({ pid, parentPid }) => [pid, parentPid]));
  const line = new Set([process.pid, 1]);
  for (const pid of line) line.add(parents.get(pid) ?? 1);
  return line;
}

async function filterConcurrently<T>(items: T[], keep: (item: T) => Promise<boolean>): Promise<T[]> {
  const verdicts = await mapConcurrently(items, 16, keep);
  return items.filter((_, index) => verdicts[index]);
}
