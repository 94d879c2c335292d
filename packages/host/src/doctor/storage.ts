import { formatBytes } from "@treelease/resource-contract";
import type { HostContext } from "../context.js";
import { count, type Diagnosis } from "./diagnosis.js";

export async function checkPool({ poolPath, services }: HostContext): Promise<Diagnosis> {
  if (poolPath === undefined) {
    return { level: "ok", state: "none", detail: "no pool; reference source needs one (treelease pool init)" };
  }
  const { usedBytes, reservedBytes, ceilingBytes, availableBytes, reservations, problems } = await (
    await services.pool.get()
  ).status();
  const [used, reserved, ceiling, available] = [usedBytes, reservedBytes, ceilingBytes, availableBytes].map(
    formatBytes,
  );
  const detail = `${used} used and ${reserved} reserved of ${ceiling}; ${available} available`;
  const items = [
    ...problems.map(({ message }) => message),
    ...reservations.map(
      ({ state, purpose, outstandingBytes }) => `${state} ${formatBytes(outstandingBytes)} for ${purpose}`,
    ),
  ];
  if (problems.length > 0) return { level: "warn", state: "unhealthy", detail, items, hint: problems[0]?.hint };
  if (availableBytes > 0) return { level: "ok", state: "ok", detail, items };
  return { level: "warn", state: "full", detail, items, hint: "See what can go with treelease review list." };
}

export async function checkReference({ services }: HostContext): Promise<Diagnosis> {
  const { sources, totalBytes, evictableBytes, active, maxActive, grants } = await (
    await services.reference.get()
  ).usage();
  const sizes = `${formatBytes(totalBytes)} (${formatBytes(evictableBytes)} evictable)`;
  return {
    ...{ level: "ok", state: "ok" },
    detail: `${count(sources.length, "source")}, ${sizes}; ${active} of ${maxActive} acquiring; ${count(grants, "grant")}`,
    items: sources.map(({ url, rev, visibility, bytes }) => `${visibility} ${url} ${rev} ${formatBytes(bytes)}`),
  };
}

export async function checkWorktrees({ services }: HostContext): Promise<Diagnosis> {
  const worktrees = await (await services.worktrees.get()).list({ authority: "operator" });
  const waiting = worktrees.filter(({ state }) => state !== "active");
  const detail = `${count(worktrees.length, "managed worktree")}, ${waiting.length} expired or retained`;
  if (waiting.length === 0) return { level: "ok", state: "ok", detail };
  const hasFailed = waiting.some(({ state }) => state === "cleanup_failed");
  return {
    ...(hasFailed ? { level: "warn", state: "cleanup_failed" } : { level: "info", state: "retained" }),
    detail,
    items: waiting.map(({ id, state, detail }) => `${state} ${id}${detail ? `: ${detail}` : ""}`),
    hint: "Decide with treelease review list.",
  };
}
