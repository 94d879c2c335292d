// A hold is an execution that acquired a workspace and that only `finish` ends. A work's attempts share one lease, so
// one that nobody finished would keep the workspace for ever.
import type { ExecutionOutcome, ResourceOwner } from "@treelease/resource-contract";
import { findStrays } from "@treelease/system";
import type { HostContext } from "../context.js";
import { type LiveExecution, ownerOf, type WorkRecord } from "../journal/records.js";

/** When an attempt ends its work, it ends those that it took the lease over from, unless the lease has processes. */
export async function endAbandonedHolds(host: HostContext, work: WorkRecord, owner: ResourceOwner): Promise<void> {
  const position = work.live.findIndex(({ executionId }) => executionId === owner.executionId);
  const holds = await holdsOn(host, { ...work, live: work.live.slice(0, Math.max(position, 0)) }, owner);
  const marker = holds.length > 0 ? (await host.journal.recall(owner))?.marker : undefined;
  if (marker && (await findStrays({ marker })).length > 0) return;
  await end(host, work, holds, "cancelled");
}

/** Ends every other hold on the owner's lease. */
export async function endHolds(
  host: HostContext,
  work: WorkRecord,
  owner: ResourceOwner,
  outcome: ExecutionOutcome,
): Promise<void> {
  await end(host, work, await holdsOn(host, work, owner), outcome);
}

async function holdsOn({ journal }: HostContext, work: WorkRecord, owner: ResourceOwner): Promise<LiveExecution[]> {
  const others = work.live.filter(({ kind, executionId }) => kind === "acquire" && executionId !== owner.executionId);
  const workspace = others.length > 0 ? (await journal.recall(owner))?.workspace : undefined;
  // These belong to one execution, so a large work need not be searched for another holder.
  if (!workspace || workspace.data.mode === "fresh" || workspace.data.mode === "shared") return [];
  const holds: LiveExecution[] = [];
  for (const entry of others) {
    if ((await journal.recall(ownerOf(work, entry)))?.workspace?.ref === workspace.ref) holds.push(entry);
  }
  return holds;
}

async function end(
  host: HostContext,
  work: WorkRecord,
  holds: LiveExecution[],
  execution: ExecutionOutcome,
): Promise<void> {
  for (const only of holds) {
    const owner = ownerOf(work, only);
    await host.journal.end(owner, { execution, only });
    host.events.emit({ type: "finished", owner, execution, work: undefined });
  }
}
