import { TreeleaseError } from "@treelease/resource-contract";
import { findUsers, identifyProcess, isProcessIdentity, livenessOf, type ProcessIdentity } from "@treelease/system";
import type { Worker } from "./api.js";

export interface User {
  pid: number;
  name: string;
}

const MAX_WORKERS = 1024;

/**
 * Whoever forbids deletion: recorded workers that are not known to be gone, or else any process that uses the root.
 * A worker's children outlive it, so its death alone proves nothing.
 */
export async function findOccupants(root: string, workers: readonly ProcessIdentity[]): Promise<User[]> {
  const present = await presentWorkers(workers);
  return present.length > 0 ? present : (await findUsers(root)).map(({ pid, name }) => ({ pid, name }));
}

export async function presentWorkers(workers: readonly ProcessIdentity[]): Promise<User[]> {
  const present: User[] = [];
  for (const worker of workers) {
    const { kind } = await livenessOf(worker);
    if (kind === "gone") continue;
    present.push({ pid: worker.pid, name: kind === "running" ? "its worker" : "its worker, which may still run" });
  }
  return present;
}

/** The workers with one more, and without those that are gone. */
export async function addWorker(workers: ProcessIdentity[], worker: Worker | undefined): Promise<ProcessIdentity[]> {
  if (worker === undefined) return workers;
  const identity = await identify(worker);
  const others: ProcessIdentity[] = [];
  for (const other of dropWorker(workers, identity)) if ((await livenessOf(other)).kind !== "gone") others.push(other);
  if (others.length < MAX_WORKERS) return [...others, identity];
  throw new TreeleaseError("resource_exhausted", `The worktree has ${MAX_WORKERS} live workers already.`, {
    hint: "Let some of them finish, or give this one a worktree of its own.",
  });
}

export function dropWorker(workers: ProcessIdentity[], worker: Worker): ProcessIdentity[] {
  if (typeof worker === "number") return workers.filter(({ pid }) => pid !== worker);
  const keys = ["bootId", "pid", "startTime", "pidNamespace"] as const;
  return workers.filter((other) => keys.some((key) => other[key] !== worker[key]));
}

async function identify(worker: Worker): Promise<ProcessIdentity> {
  const isPid = typeof worker === "number" && Number.isInteger(worker) && worker > 0;
  const identity = isPid ? await identifyProcess(worker) : worker;
  if (isProcessIdentity(identity)) return identity;
  throw new TreeleaseError("resource_invalid", `The worker ${JSON.stringify(worker)} is not a running process.`, {
    hint: "Give the pid, as this host sees it, of the process that does the work, or give none.",
  });
}
