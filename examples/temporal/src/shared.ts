import { defineQuery } from "@temporalio/workflow";
import type { Outcome, OwnerStatus, ResourceOwner, RunReport } from "@treelease/host";

/** Every worker polls this queue, and one of its own. */
export const FLEET_QUEUE = "agents";

/** How a host asks a workflow about one of its attempts. `null`: it has none by that id. */
export const statusQuery = defineQuery<OwnerStatus | null, [executionId: string]>("status");

export interface WorkRequest {
  /** The agent. Each attempt runs it once, in the work's workspace. */
  command: string[];
  /** Default: 3. */
  maxAttempts?: number;
}

export type AttemptResult = Pick<RunReport, "outcome" | "code" | "summary" | "permanent">;

export interface WorkResult {
  outcome: AttemptResult["outcome"];
  /** The queue of the worker that held the workspace. */
  worker: string;
  attempts: AttemptResult[];
}

export interface Activities {
  /** On the fleet's queue: whoever takes it answers with its own queue. */
  claim(): Promise<string>;
  /** Returns only when the attempt's processes are gone. */
  attempt(owner: ResourceOwner, command: string[]): Promise<AttemptResult>;
  finish(owner: ResourceOwner, outcome: Outcome): Promise<void>;
}
