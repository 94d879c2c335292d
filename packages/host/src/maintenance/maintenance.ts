import { once } from "node:events";
import { join } from "node:path";
import { toTreeleaseError } from "@treelease/resource-contract";
import { digestOf, pathExists } from "@treelease/system";
import type { DaemonOptions } from "../api.js";
import type { HostContext } from "../context.js";
import { Leadership } from "./leader.js";
import type { Task } from "./schedule.js";

const MAX_TIMER_MS = 2 ** 31 - 1;
const SWEEP_POLL_MS = 60_000;

/** Runs the passes that nobody asks for: on timers, or when a short-lived program finds them due. */
export class Maintenance {
  readonly #host: HostContext;
  readonly #running = new Set<Promise<unknown>>();
  #leadership: Leadership | undefined;
  #loops = 0;

  constructor(host: HostContext) {
    this.#host = host;
  }

  runDue(): Promise<void> {
    const { stateDir, setup, calls } = this.#host;
    if (setup.stateDir.refusal) return Promise.resolve();
    return this.#quietly(calls.closing, async () => {
      if (!setup.stateDir.exists && !(await pathExists(stateDir))) return;
      for (const task of ["reconcile", "storage", "sweep"] as const) await this.#runIfDue(task, calls.closing);
    });
  }

  /** Starts the timers, which stop when `signal` fires. The sweep has its own, so a long one delays no release. */
  start(signal: AbortSignal): void {
    const { schedule, providers, poolPath, judgeDir } = this.#host;
    const { reconcile, sweep } = schedule.intervalMs;
    // A leader can only do the work of hosts with the same providers and pool.
    const duties = digestOf([providers.types.toSorted(), poolPath], 12);
    this.#leadership ??= new Leadership(join(judgeDir, `leader-${duties}`));
    this.#loops++;
    this.#repeat(reconcile, signal, () => this.#reconcile(signal));
    const pollMs = Math.min(reconcile, sweep, SWEEP_POLL_MS);
    this.#repeat(pollMs, signal, () => this.#runIfDue("sweep", signal));
  }

  async daemon({ signal: given, ...intervals }: DaemonOptions = {}): Promise<void> {
    const { calls, schedule } = this.#host;
    calls.assertOpen();
    schedule.setIntervals(intervals);
    const signal = given ? AbortSignal.any([given, calls.closing]) : calls.closing;
    if (signal.aborted) return;
    const keepAlive = setInterval(() => {}, MAX_TIMER_MS);
    this.start(signal);
    // The first pass waits for no election: the leader may be the daemon that was just killed.
    void this.#quietly(signal, () => this.#reconcile(signal));
    await once(signal, "abort");
    clearInterval(keepAlive);
    await this.settled();
    if (--this.#loops === 0) await this.#leadership?.resign();
  }

  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }

  async close(): Promise<void> {
    await this.settled();
    await this.#leadership?.resign();
  }

  #repeat(intervalMs: number, signal: AbortSignal, work: () => Promise<void>): void {
    let timer: NodeJS.Timeout;
    const tick = async (): Promise<void> => {
      await this.#quietly(signal, async () => (await this.#leadership?.claim()) && work());
      if (!signal.aborted) timer = setTimeout(tick, intervalMs).unref();
    };
    timer = setTimeout(tick, intervalMs).unref();
    signal.addEventListener("abort", () => clearTimeout(timer), { once: true });
  }

  async #reconcile(signal: AbortSignal): Promise<void> {
    await this.#run("reconcile", signal);
    await this.#runIfDue("storage", signal);
  }

  async #runIfDue(task: Task, signal: AbortSignal): Promise<void> {
    if (task === "storage" && this.#host.poolPath === undefined) return;
    if (await this.#host.schedule.claim(task)) await this.#run(task, signal);
  }

  async #run(task: Task, signal: AbortSignal): Promise<void> {
    const { reconcileLeases, reconcileStorage, sweep } = await import("./passes.js");
    const options = { background: true, signal };
    await { reconcile: reconcileLeases, storage: reconcileStorage, sweep }[task](this.#host, options);
  }

  async #quietly(signal: AbortSignal, work: () => Promise<unknown>): Promise<void> {
    if (signal.aborted) return;
    const running = work().catch((error: unknown) => {
      if (signal.aborted) return;
      this.#host.events.emit({ type: "maintenance_failed", task: "schedule", error: toTreeleaseError(error).toJSON() });
    });
    this.#running.add(running);
    await running;
    this.#running.delete(running);
  }
}
