import { isExecutionDone, isExecutionSuccess, isWorkDone, type Judge } from "@treelease/resource-contract";
import { belongsToWork } from "../config/modes.js";
import type { Lease } from "../ledger/lease.js";

/** What a judge's answer means for one lease. `silent`: it threw, which changes nothing. */
export type Verdict =
  { kind: "live" | "silent" | "unknown" } | { kind: "done"; succeeded: boolean; outcome: string; isWorkDone: boolean };

export function answersTo(lease: Lease, { statusId }: Pick<Judge, "statusId">): boolean {
  return lease.statusId === undefined || lease.statusId === statusId;
}

export async function askJudge({ status }: Judge, { owner, mode, earlierExecutions }: Lease): Promise<Verdict> {
  try {
    const answer = await status(owner);
    if (answer && !(belongsToWork(mode) ? isWorkDone(answer) : isExecutionDone(answer))) return { kind: "live" };
    for (const executionId of earlierExecutions) {
      const earlier = await status({ ...owner, executionId });
      // Where the last attempt is forgotten, an earlier one speaks for the Work.
      const isDone = !answer && belongsToWork(mode) ? isWorkDone : isExecutionDone;
      if (earlier && !isDone(earlier)) return { kind: "live" };
    }
    if (!answer) return { kind: "unknown" };
    const outcome = belongsToWork(mode) ? answer.work : answer.execution;
    return { kind: "done", succeeded: isExecutionSuccess(outcome), outcome, isWorkDone: isWorkDone(answer) };
  } catch {
    return { kind: "silent" };
  }
}

/** Whether its owner is over: by the judge's word now or, where the judge knows nothing, by its word earlier. */
export function isFinished({ state, reason, due }: Lease, { kind }: Verdict): boolean {
  const wasJudged = due !== undefined || (state === "retained" && reason !== "owner_unknown");
  return kind === "done" || (kind === "unknown" && wasJudged);
}
