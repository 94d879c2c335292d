import { stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing, withParentDir } from "@treelease/system";
import type { MaintenanceConfig } from "../config/types.js";

export type Task = "reconcile" | "storage" | "sweep";

export const MIN_INTERVAL_SECONDS = 0.01;
/** A timer holds a little more than 24 days. */
export const MAX_INTERVAL_SECONDS = 24 * 24 * 60 * 60;

/**
 * When each task is next due, shared by every process of one judge. The time is an empty file's modification time:
 * one `stat` reads it, and a full disk can still move it. Two processes may both find a task due, which is harmless.
 */
export class Schedule {
  readonly intervalMs: Record<Task, number> = { reconcile: 5000, storage: 60_000, sweep: 6 * 60 * 60 * 1000 };
  readonly #dir: string;
  readonly #now: () => number;
  readonly #startedAt: number;

  constructor(judgeDir: string, now: () => number, config: MaintenanceConfig = {}) {
    this.setIntervals(config);
    this.#dir = join(judgeDir, "due");
    this.#now = now;
    this.#startedAt = now();
  }

  setIntervals(intervals: Pick<MaintenanceConfig, "reconcileSeconds" | "sweepSeconds">): void {
    for (const task of ["reconcile", "sweep"] as const) {
      const seconds = intervals[`${task}Seconds`];
      if (seconds === undefined) continue;
      if (!(seconds >= MIN_INTERVAL_SECONDS && seconds <= MAX_INTERVAL_SECONDS)) {
        throw new TreeleaseError("resource_invalid", `The ${task} interval is out of range.`, {
          hint: `Give ${MIN_INTERVAL_SECONDS} to ${MAX_INTERVAL_SECONDS} seconds.`,
        });
      }
      this.intervalMs[task] = seconds * 1000;
    }
  }

  /** Answers whether a task is due, and if so puts it off by its interval. */
  async claim(task: Task): Promise<boolean> {
    const now = this.#now();
    const intervalMs = this.intervalMs[task];
    const stored = await this.#dueAt(task);
    // The first sweep comes an interval after the first start. So does one that is further off than that, after
    // the interval was shortened or the clock went back.
    const isPlanned = stored !== undefined && stored <= now + intervalMs + 1;
    const dueAt = isPlanned ? stored : task === "sweep" ? Math.min(this.#startedAt, now) + intervalMs : now;
    if (dueAt <= now) await this.#set(task, now + intervalMs);
    else if (!isPlanned) await this.#set(task, dueAt);
    return dueAt <= now;
  }

  async bringForward(task: Task, dueAt: number): Promise<void> {
    if (dueAt < ((await this.#dueAt(task)) ?? 0)) await this.#set(task, dueAt);
  }

  async #dueAt(task: Task): Promise<number | undefined> {
    return (await unlessMissing(stat(join(this.#dir, task))))?.mtimeMs;
  }

  // If it cannot be stored, the task is merely due again.
  async #set(task: Task, dueAt: number): Promise<void> {
    const path = join(this.#dir, task);
    await withParentDir(path, () => writeFile(path, "", { flag: "a", mode: 0o600 }))
      .then(() => utimes(path, dueAt / 1000, dueAt / 1000))
      .catch(() => {});
  }
}
