import { rm } from "node:fs/promises";
import { join } from "node:path";
import { checkOwner, type ResourceOwner } from "@treelease/resource-contract";
import {
  digestOf,
  type HeldLock,
  isProcessIdentity,
  type ProcessIdentity,
  RecordStore,
  tryLock,
} from "@treelease/system";
import type { RunResult, RunWorkspace } from "../api.js";
import type { Ending } from "./endings.js";

/**
 * One writer at a time: the host, under the run's lock, until it hands over; then the supervisor; and once that is
 * gone, whoever holds the lock. It never holds the command line or the environment.
 */
export interface RunRecord {
  owner: ResourceOwner;
  segment: number;
  /** Recorded before any process bears it, so that a crash at any point leaves a way to find them. */
  marker: string;
  supervisor: ProcessIdentity;
  graceMs: number;
  startedAt: string;
  workspace?: RunWorkspace | undefined;
  command?: StartedCommand | undefined;
  result?: RunResult | undefined;
}

interface StartedCommand extends ProcessIdentity {
  /** False on a terminal, where it stays in its caller's job. */
  leadsGroup: boolean;
  /** Milliseconds since the epoch. */
  deadline?: number | undefined;
}

export function runIdOf({ scopeId, workId, executionId }: ResourceOwner): string {
  return digestOf([scopeId, workId, executionId]);
}

export class RunStore {
  readonly stateDir: string;
  readonly records: RecordStore<RunRecord>;

  constructor(stateDir: string) {
    this.stateDir = stateDir;
    this.records = new RecordStore({ dir: join(stateDir, "runs"), formatVersion: 1, parse: parseRecord });
  }

  logPathOf(id: string): string {
    return join(this.stateDir, "logs", `${id}.log`);
  }

  tryLock(id: string): Promise<HeldLock | undefined> {
    return tryLock(join(this.stateDir, "locks", id));
  }

  /** The commit point of a run's end. */
  async conclude(record: RunRecord, ending: Ending, excluded: boolean): Promise<RunRecord & { result: RunResult }> {
    const id = runIdOf(record.owner);
    const { workspace, startedAt } = record;
    const endedAt = record.result?.endedAt ?? new Date().toISOString();
    const result = { ...ending, workspace, excluded, logPath: this.logPathOf(id), startedAt, endedAt };
    await this.records.write(id, { ...record, result });
    return { ...record, result };
  }

  async removeIfDone(id: string): Promise<boolean> {
    const held = await this.tryLock(id);
    try {
      if (!held || !(await this.records.read(id))?.result?.excluded) return false;
      await rm(this.logPathOf(id), { force: true });
      await this.records.remove(id, { durable: false });
      return true;
    } finally {
      await held?.release();
    }
  }
}

function parseRecord(value: unknown, id: string): RunRecord {
  const record = value as RunRecord;
  const { owner, segment, marker, supervisor, graceMs, command, result } = record;
  const isWhole =
    runIdOf(checkOwner(owner)) === id &&
    Number.isInteger(segment) &&
    Number.isFinite(graceMs) &&
    typeof marker === "string" &&
    marker !== "" &&
    isProcessIdentity(supervisor) &&
    (command === undefined || isProcessIdentity(command)) &&
    (result === undefined ||
      (["completed", "failed", "cancelled"].includes(result.outcome) && typeof result.excluded === "boolean"));
  if (!isWhole) throw new Error("it does not describe this run.");
  return record;
}
