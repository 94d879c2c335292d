import type { RunWorkspace } from "@treelease/executor";
import {
  checkOwner,
  EXECUTION_OUTCOMES,
  type ExecutionOutcome,
  type ResourceOwner,
  WORK_OUTCOMES,
  type WorkOutcome,
} from "@treelease/resource-contract";
import { digestOf, isProcessIdentity, type ProcessIdentity } from "@treelease/system";
import type { HistoryEntry } from "../api.js";

export type ExecutionKind = HistoryEntry["kind"];

export interface LiveExecution {
  executionId: string;
  /** An `acquire` lasts until it is finished. The others last as long as their processes. */
  kind: ExecutionKind;
  startedAt: string;
  /** The process that will end it. */
  holder?: ProcessIdentity | undefined;
  /** The work was made up for this execution, and ends with it. */
  endsWork: boolean;
  /** The host chose one of its ids, so no runtime knows it. */
  isMadeUp?: boolean | undefined;
}

/** All that decides whether a Work is live, in one record, so that one write begins or ends an execution. */
export interface WorkRecord {
  scopeId: string;
  workId: string;
  /** The providers that may hold its leases. */
  providers: string[];
  live: LiveExecution[];
  /** The execution that ended last. Earlier outcomes are in the executions' own records. */
  last?: { executionId: string; outcome: ExecutionOutcome } | undefined;
  /** It takes effect once nothing is live. */
  outcome?: WorkOutcome | undefined;
  updatedAt: string;
}

/** History. Losing one makes an ended execution count as failed, which keeps its workspace longer. */
export interface ExecutionRecord extends Pick<HistoryEntry, "owner" | "kind" | "startedAt" | "endedAt" | "result"> {
  outcome?: ExecutionOutcome | undefined;
  workspace?: RunWorkspace | undefined;
  /** By which the lease's processes are known. */
  marker?: string | undefined;
  isMadeUp?: boolean | undefined;
}

const KINDS: readonly unknown[] = ["acquire", "callback", "run"] satisfies ExecutionKind[];

export function workKey({ scopeId, workId }: Pick<ResourceOwner, "scopeId" | "workId">): string {
  return digestOf([scopeId, workId]);
}

export function executionKey({ scopeId, workId, executionId }: ResourceOwner): string {
  return digestOf([scopeId, workId, executionId]);
}

export function ownerOf({ scopeId, workId }: WorkRecord, { executionId }: { executionId: string }): ResourceOwner {
  return { scopeId, workId, executionId };
}

export function liveIn(work: WorkRecord | undefined, owner: ResourceOwner): LiveExecution | undefined {
  return work?.live.find(({ executionId }) => executionId === owner.executionId);
}

export function workOutcomeOf(execution: ExecutionOutcome): WorkOutcome {
  return execution === "failed" || execution === "cancelled" ? execution : "completed";
}

export function parseWork(value: unknown): WorkRecord {
  const work = value as WorkRecord;
  const isLive = ({ executionId, kind, startedAt, holder }: LiveExecution): boolean =>
    areTexts(executionId, startedAt) && KINDS.includes(kind) && (holder === undefined || isProcessIdentity(holder));
  const isWhole =
    areTexts(work.scopeId, work.workId, work.updatedAt) &&
    Array.isArray(work.providers) &&
    Array.isArray(work.live) &&
    work.live.every(isLive) &&
    (work.last === undefined || EXECUTION_OUTCOMES.includes(work.last.outcome)) &&
    (work.outcome === undefined || WORK_OUTCOMES.includes(work.outcome));
  if (!isWhole) throw new Error("it does not describe a work.");
  return work;
}

export function parseExecution(value: unknown): ExecutionRecord {
  const record = value as ExecutionRecord;
  checkOwner(record.owner);
  const hasOutcome = record.outcome === undefined || EXECUTION_OUTCOMES.includes(record.outcome);
  if (areTexts(record.startedAt) && KINDS.includes(record.kind) && hasOutcome) return record;
  throw new Error("it does not describe an execution.");
}

function areTexts(...values: unknown[]): boolean {
  return values.every((value) => typeof value === "string");
}
