import { type Client, WorkflowNotFoundError } from "@temporalio/client";
import type { Host, OwnerStatus, ResourceOwner } from "@treelease/host";
import { statusQuery } from "./shared.js";

const DEADLINE_MS = 5000;

/** Asks the owner's workflow. If Temporal cannot answer this throws, which the host takes for a live owner. */
export async function statusOf(client: Client, host: Host, owner: ResourceOwner): Promise<OwnerStatus> {
  const status = await client.withDeadline(Date.now() + DEADLINE_MS, () => askWorkflow(client, owner));
  if (status) return status;
  // Nobody will finish this work. Only the host knows whether its agent still runs.
  return { execution: "failed", work: "failed", excluded: (await host.observe(owner))?.excluded ?? true };
}

/** `null` if the workflow is gone, or was cancelled, terminated or timed out before its work ended. */
async function askWorkflow(client: Client, { workId, executionId }: ResourceOwner): Promise<OwnerStatus | null> {
  const [runId] = executionId.split("/");
  const handle = client.workflow.getHandle(workId, runId);
  try {
    // In this order: the other could pair an old "running" with a later end.
    const isClosed = (await handle.describe()).status.name !== "RUNNING";
    const status = await handle.query(statusQuery, executionId);
    return isClosed && status?.work === "running" ? null : status;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return null;
    throw error;
  }
}
