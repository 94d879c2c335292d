import { TreeleaseError } from "./errors.js";

/** Who a lease belongs to. The host takes it from the attempt; an executor never chooses it. */
export interface ResourceOwner {
  /** A project, tenant or team: nothing is reused across scopes. */
  readonly scopeId: string;
  /** A piece of work, which can take several attempts. */
  readonly workId: string;
  /** One attempt at the work. */
  readonly executionId: string;
}

export type ExecutionOutcome = "completed" | "waiting" | "handoff" | "failed" | "cancelled";
export type WorkOutcome = "completed" | "failed" | "cancelled";

/** A runtime's durable record of an owner. Any state that is not an outcome means live. */
export interface OwnerStatus {
  execution: ExecutionOutcome | "pending" | "running";
  work: WorkOutcome | "pending" | "running";
  /** The execution's processes are confirmed gone. Until then it is not done, whatever its state. */
  excluded: boolean;
}

/** Answers `undefined` for an owner that it has no record of. Throwing means live. */
export type ResourceStatusFunc = (owner: ResourceOwner) => Promise<OwnerStatus | undefined>;

/** The one source of truth that a lease answers to. */
export interface Judge {
  /** Names the source. A lease is judged only by the source that it was acquired under. */
  statusId: string;
  status: ResourceStatusFunc;
}

export const EXECUTION_OUTCOMES = ["completed", "waiting", "handoff", "failed", "cancelled"] as const;
export const WORK_OUTCOMES = ["completed", "failed", "cancelled"] as const;
export const MAX_ID_LENGTH = 1024;

export function isExecutionDone(status: OwnerStatus): boolean {
  return status.excluded === true && EXECUTION_OUTCOMES.some((outcome) => outcome === status.execution);
}

export function isExecutionSuccess(execution: OwnerStatus["execution"]): boolean {
  return execution === "completed" || execution === "waiting" || execution === "handoff";
}

export function isWorkDone(status: OwnerStatus): boolean {
  return isExecutionDone(status) && WORK_OUTCOMES.some((outcome) => outcome === status.work);
}

/** Checks an owner and returns a frozen copy with nothing but its three ids. */
export function checkOwner(owner: ResourceOwner): ResourceOwner {
  for (const field of ["scopeId", "workId", "executionId"] as const) {
    const id: unknown = owner?.[field];
    if (typeof id !== "string" || id === "" || id.length > MAX_ID_LENGTH || id.includes("\0")) {
      throw new TreeleaseError("resource_invalid", `The owner's ${field} is not a usable id.`, {
        hint: `Give ${field} as a string of 1 to ${MAX_ID_LENGTH} characters, without NUL.`,
      });
    }
  }
  return Object.freeze({ scopeId: owner.scopeId, workId: owner.workId, executionId: owner.executionId });
}
