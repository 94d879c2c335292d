import {
  type LeaseFate,
  type ResourceOwner,
  type ResourceStatusFunc,
  type SweepResult,
  throwIfAborted,
  toTreeleaseError,
} from "@treelease/resource-contract";
import type { Failure, SweepOptions } from "../api.js";
import type { HostContext } from "../context.js";
import { pruneJournal } from "../journal/prune.js";
import { GIT } from "../providers/registry.js";
import { announceFates, forgetOtherFates } from "./fates.js";
import { saveReport } from "./reports.js";

interface PassOptions {
  background?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Judges every provider's leases, then forgets old history. */
export async function reconcileLeases(
  host: HostContext,
  { background, signal }: PassOptions,
): Promise<{ leases: LeaseFate[]; failures: Failure[] }> {
  const { failures, attempt } = pass(host, "reconcile", signal);
  const census = { startedAt: host.now(), owners: [] as ResourceOwner[], providers: [] as string[] };
  const ask = host.statusForPass();
  const status: ResourceStatusFunc = (owner) => {
    census.owners.push(owner);
    return ask(owner);
  };
  const fates = new Map<string, LeaseFate[]>();
  for (const type of host.providers.types) {
    await attempt(type, async () => {
      const request = { statusId: host.judge.statusId, status, hostEnv: host.bindings.hostEnvFor(type) };
      const { leases } = await (await host.providers.get(type)).reconcile({ ...request, background, signal });
      fates.set(type, leases);
      forgetOtherFates(host, type, leases);
      await announceFates(host, type, leases);
      for (const { owner } of leases) if (owner) census.owners.push(owner);
      // Nobody knows whose a damaged lease is, so its provider's owners are all remembered.
      if (!leases.some(({ fate }) => fate === "damaged")) census.providers.push(type);
    });
  }
  await attempt("journal", () => pruneJournal(host, census));
  const unlisted = [...fates].flatMap(([type, leases]) => (type === GIT ? [] : leases));
  const remaining = unlisted.filter(({ fate }) => fate !== "released" && fate !== "removed");
  await saveReport(host, "reconcile", { failures, fates: remaining });
  return { leases: [...fates.values()].flat(), failures };
}

/** Applies the expiry of managed worktrees, and finishes what crashes left on the pool. */
export async function reconcileStorage(host: HostContext, { signal }: PassOptions): Promise<Failure[]> {
  if (host.poolPath === undefined) return [];
  const { failures, attempt } = pass(host, "storage", signal);
  const { pool, reference, worktrees } = host.services;
  await attempt("pool", async () => {
    const [failure] = (await (await pool.get()).recover()).failures;
    if (failure) throw new Error(failure);
  });
  await attempt("worktrees", async () => (await worktrees.get()).reconcile({ signal }));
  await attempt("reference", async () => (await reference.get()).reconcile());
  await saveReport(host, "storage", { failures });
  return failures;
}

export async function sweep(
  host: HostContext,
  options: SweepOptions = {},
): Promise<SweepResult & { failures: Failure[] }> {
  const { dryRun = false, signal } = options;
  const startedAt = performance.now();
  const { failures, attempt } = pass(host, "sweep", signal);
  const request = { statusId: host.judge.statusId, status: host.statusForPass(), dryRun, signal };
  const results: SweepResult[] = [];
  for (const type of host.providers.types) {
    await attempt(type, async () => {
      const provider = await host.providers.get(type);
      const result = await provider.sweep?.({ ...request, hostEnv: host.bindings.hostEnvFor(type) });
      if (result) results.push(result);
    });
  }
  const [removed, kept] = [results.flatMap((result) => result.removed), results.flatMap((result) => result.kept)];
  if (!dryRun) {
    await saveReport(host, "sweep", { removed, kept, failures });
    host.events.emit({ type: "swept", dryRun, removed, kept, durationMs: performance.now() - startedAt });
  }
  return { dryRun, removed, kept, failures };
}

/** One part's failure is recorded, and the pass goes on. Only an abort ends it. */
function pass(host: HostContext, task: string, signal: AbortSignal | undefined) {
  const failures: Failure[] = [];
  async function attempt(source: string, part: () => Promise<unknown>): Promise<void> {
    throwIfAborted(signal);
    try {
      await part();
    } catch (cause) {
      throwIfAborted(signal);
      const error = toTreeleaseError(cause).toJSON();
      failures.push({ source, ...error });
      host.events.emit({ type: "maintenance_failed", task, error });
    }
  }
  return { failures, attempt };
}
