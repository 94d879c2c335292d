import { readFile, readlink } from "node:fs/promises";
import { hasErrno } from "../errno.js";
import { askSystem, readProcess } from "./table.js";

/** Names one process for ever, though pids are reused. */
export interface ProcessIdentity {
  bootId: string;
  pid: number;
  startTime: string;
  /** The pid means something only in this namespace. */
  pidNamespace: string;
}

/** Unknown is a state of its own: it never permits deletion. */
export type Liveness = { kind: "running"; pid: number } | { kind: "gone" } | { kind: "unknown"; cause: Error };

let boot: Promise<string> | undefined;
let namespace: Promise<string> | undefined;

export function currentBootId(): Promise<string> {
  boot ??= (
    process.platform === "linux"
      ? readFile("/proc/sys/kernel/random/boot_id", "utf8")
      : askSystem("sysctl", ["-n", "kern.bootsessionuuid"])
  ).then((text) => text.trim());
  return boot;
}

function currentPidNamespace(): Promise<string> {
  namespace ??= readlink("/proc/self/ns/pid").catch(() => "");
  return namespace;
}

/** The identity of a running process; `undefined` if there is none with that pid. */
export async function identifyProcess(pid: number): Promise<ProcessIdentity | undefined> {
  const [bootId, pidNamespace, entry] = await Promise.all([currentBootId(), currentPidNamespace(), readProcess(pid)]);
  return entry && { bootId, pid, startTime: entry.startTime, pidNamespace };
}

export async function identifySelf(): Promise<ProcessIdentity> {
  const self = await identifyProcess(process.pid);
  if (!self) throw new Error("This process is missing from the process table. Is /proc mounted?");
  return self;
}

export async function livenessOf(identity: ProcessIdentity): Promise<Liveness> {
  try {
    if (identity.bootId !== (await currentBootId())) return { kind: "gone" };
    if (identity.pidNamespace !== (await currentPidNamespace())) {
      return { kind: "unknown", cause: new Error(`Process ${identity.pid} is in another pid namespace.`) };
    }
    const entry = await readProcess(identity.pid);
    if (entry) return entry.startTime === identity.startTime ? { kind: "running", pid: entry.pid } : { kind: "gone" };
    return isHiddenFromUs(identity.pid)
      ? { kind: "unknown", cause: new Error(`Process ${identity.pid} belongs to another user.`) }
      : { kind: "gone" };
  } catch (cause) {
    return { kind: "unknown", cause: cause instanceof Error ? cause : new Error(String(cause)) };
  }
}

// With `hidepid`, another user's process is missing from /proc but still refuses a signal.
function isHiddenFromUs(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return hasErrno(error, "EPERM");
  }
}

/** Checks a stored identity, for a record's `parse`. */
export function isProcessIdentity(value: unknown): value is ProcessIdentity {
  const { bootId, pid, startTime, pidNamespace } = (value ?? {}) as Partial<Record<keyof ProcessIdentity, unknown>>;
  const isPid = typeof pid === "number" && Number.isInteger(pid) && pid > 0;
  return isPid && [bootId, startTime, pidNamespace].every((field) => typeof field === "string");
}
