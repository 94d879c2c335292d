import { proxyActivities, setHandler, workflowInfo } from "@temporalio/workflow";
import type { OwnerStatus, ResourceOwner } from "@treelease/host";
import { type Activities, type AttemptResult, statusQuery, type WorkRequest, type WorkResult } from "./shared.js";

/** One work. The workflow's id is the work's id, and its state is the one judge of the work's lease. */
export async function work({ command, maxAttempts = 3 }: WorkRequest): Promise<WorkResult> {
  const { namespace, workflowId, runId } = workflowInfo();
  const executions = new Map<string, OwnerStatus["execution"]>();
  let state: OwnerStatus["work"] = "running";
  setHandler(statusQuery, (executionId) => {
    const execution = executions.get(executionId);
    return execution ? { execution, work: state, excluded: execution !== "running" } : null;
  });

  const worker = await proxyActivities<Activities>({ startToCloseTimeout: "10s" }).claim();
  // No limit on the wait for this worker: no other has the files.
  const { attempt, finish } = proxyActivities<Activities>({
    taskQueue: worker,
    startToCloseTimeout: "24h",
    heartbeatTimeout: "10s",
    retry: { maximumInterval: "10s" },
  });

  const attempts: AttemptResult[] = [];
  for (;;) {
    const executionId = `${runId}/${attempts.length + 1}`;
    const owner: ResourceOwner = { scopeId: namespace, workId: workflowId, executionId };
    executions.set(executionId, "running");
    // Temporal's own retries keep the owner, so after a worker's crash they join the command that is still running.
    const result = await attempt(owner, command);
    attempts.push(result);
    const { outcome } = result;
    executions.set(executionId, outcome);
    if (outcome !== "failed" || result.permanent || attempts.length >= maxAttempts) state = outcome;
    await finish(owner, { execution: outcome, work: state });
    if (state !== "running") return { outcome, worker, attempts };
  }
}
