import { LEASE_ENV } from "@treelease/resource-contract";
import { mapConcurrently, mapInSlices } from "../concurrency.js";
import { isInside } from "../files/paths.js";
import { listProcLinks, readProcEnvironment, readProcLink, readProcMemory } from "./procfs.js";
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
export function findUsers(dir: string): Promise<ProcessEntry[]> {
  return findAmongAll((newcomers, table) => usersAmong(newcomers, table, dir));
}

/** Only the processes that stand in a directory or hold a file open in it: the uses that follow it through a rename. */
export function findHolders(dir: string): Promise<ProcessEntry[]> {
  return process.platform === "linux" ? findAmongAll((newcomers) => holdersAmong(newcomers, dir)) : findUsers(dir);
}

/** The processes that bear a lease's marker, with their descendants; never ourselves or our ancestors. */
export function findStrays(options: StrayOptions): Promise<ProcessEntry[]> {
  return findAmongAll((newcomers, table) => straysAmong(newcomers, table, options));
}

/** Stops a lease's own processes. Returns those that survived, which keep the workspace in use. */
export function stopStrays(options: StrayOptions): Promise<ProcessEntry[]> {
  // A child that has lost its marker is known only through its parent, which may die first.
  const known = new Map<number, string>();
  const isOwn = (entry: ProcessEntry): boolean =>
    known.get(entry.pid) === entry.startTime || options.isOwn?.(entry) === true;
  return stopProcesses(async () => {
    const strays = await findStrays({ ...options, isOwn });
    for (const { pid, startTime } of strays) known.set(pid, startTime);
    return strays;
  }, options);
}

/** Stops a lease's own processes, and returns whoever still uses its directory. */
export async function vacate(dir: string, options: StrayOptions): Promise<ProcessEntry[]> {
  let hasStrays = false;
  const users = await findAmongAll(async (newcomers, table) => {
    const found = await Promise.all([straysAmong(newcomers, table, options), usersAmong(newcomers, table, dir)]);
    hasStrays ||= found[0].length > 0;
    return found[1];
  });
  if (!hasStrays) return users;
  const survivors = await stopStrays(options);
  return survivors.length > 0 ? survivors : findUsers(dir);
}

async function findAmongAll(
  pick: (newcomers: ProcessEntry[], table: ProcessEntry[]) => Promise<ProcessEntry[]>,
): Promise<ProcessEntry[]> {
  const found: ProcessEntry[] = [];
  await listProcesses(async (newcomers, table) => found.push(...(await pick(newcomers, table))));
  return found;
}

async function straysAmong(
  processes: ProcessEntry[],
  table: ProcessEntry[],
  { marker, markerName = LEASE_ENV.marker, isOwn, everyUserOf }: StrayOptions,
): Promise<ProcessEntry[]> {
  const spared = selfAndAncestors(table);
  const others = processes.filter(({ pid }) => !spared.has(pid));
  const wanted = `\0${markerName}=${marker}\0`;
  // Without /proc no other process's environment can be read reliably, so none is called ours.
  const marked = await filterConcurrently(process.platform === "linux" ? others : [], async ({ pid }) =>
    `\0${await readProcEnvironment(pid)}`.includes(wanted),
  );
  const users = everyUserOf === undefined ? [] : await usersAmong(others, table, everyUserOf);
  const strays = new Set([...marked, ...(isOwn ? others.filter(isOwn) : []), ...users].map(({ pid }) => pid));
  // A set's iterator also visits what is added on the way.
  for (const parent of strays) for (const entry of others) if (entry.parentPid === parent) strays.add(entry.pid);
  return others.filter(({ pid }) => strays.has(pid));
}

async function usersAmong(processes: ProcessEntry[], table: ProcessEntry[], dir: string): Promise<ProcessEntry[]> {
  const spared = selfAndAncestors(table);
  if (process.platform !== "linux") {
    const pids = await askLsofAndPs(dir, spared);
    return processes.filter(({ pid }) => pids.has(pid));
  }
  const [holding, naming] = await Promise.all([
    holdersAmong(processes, dir),
    filterConcurrently(processes, async ({ pid }) => {
      const [commandLine, maps] = await Promise.all([
        spared.has(pid) ? undefined : readProcMemory(pid, "cmdline"),
        pid === process.pid ? undefined : readProcMemory(pid, "maps"),
      ]);
      return mentions(commandLine?.toString() ?? "", dir) || maps?.includes(` ${dir}/`) === true;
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

async function askLsofAndPs(dir: string, spared: Set<number>): Promise<Set<number>> {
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
