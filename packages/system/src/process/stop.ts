import { sleep } from "../concurrency.js";
import { hasErrno } from "../errno.js";
import { listProcesses, type ProcessEntry, readProcess } from "./table.js";

export interface StopOptions {
  /** How long SIGTERM gets before SIGKILL. Default: two seconds. */
  graceMs?: number | undefined;
}

const KILL_WAIT_MS = 5000;

/** Stops a process group that we started. Answers whether it is confirmed gone. */
export async function stopGroup(groupId: number, options: StopOptions = {}): Promise<boolean> {
  if (!Number.isInteger(groupId) || groupId <= 1) throw new RangeError(`${groupId} is not a process group.`);
  const survivors = await escalate<unknown>(options, async (signal) => {
    if (!send(-groupId, signal ?? 0)) return [];
    // A group of zombies still takes signals, so the table has the last word.
    return (await listProcesses().catch(() => undefined))?.filter((entry) => entry.groupId === groupId) ?? [groupId];
  });
  return survivors.length === 0;
}

/** Stops whatever `find` names, looking again until it names nothing. Returns the survivors. */
export function stopProcesses(find: () => Promise<ProcessEntry[]>, options: StopOptions = {}): Promise<ProcessEntry[]> {
  const asked = new Set<number>();
  return escalate(options, async (signal) => {
    const found = await find();
    for (const entry of found) {
      if (signal !== "SIGKILL" && asked.has(entry.pid)) continue;
      asked.add(entry.pid);
      // The pid may have been reused since the scan.
      if ((await readProcess(entry.pid))?.startTime === entry.startTime) send(entry.pid, signal ?? "SIGTERM");
    }
    return found;
  });
}

async function escalate<T>(
  { graceMs = 2000 }: StopOptions,
  round: (signal: NodeJS.Signals | undefined) => Promise<T[]>,
): Promise<T[]> {
  const startedAt = performance.now();
  let left = await round("SIGTERM");
  for (let pauseMs = 2; left.length > 0; pauseMs = Math.min(pauseMs * 2, 100)) {
    const elapsedMs = performance.now() - startedAt;
    if (elapsedMs > graceMs + KILL_WAIT_MS) break;
    await sleep(pauseMs);
    left = await round(elapsedMs >= graceMs ? "SIGKILL" : undefined);
  }
  return left;
}

/** Answers whether the target exists. */
function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    process.kill(target, signal);
    // A stopped process handles SIGTERM only once it runs again.
    if (signal === "SIGTERM") process.kill(target, "SIGCONT");
    return true;
  } catch (error) {
    return !hasErrno(error, "ESRCH");
  }
}
