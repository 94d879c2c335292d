import { type ResourceOwner, TreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { HistoryEntry, HistoryFilter } from "../api.js";
import type { HostContext } from "../context.js";
import { executionKey, ownerOf, workKey } from "./records.js";
import { settle, workStateOf } from "./status.js";

export async function listHistory(host: HostContext, filter: HistoryFilter = {}): Promise<HistoryEntry[]> {
  const { scopeId, workId, limit = 50 } = filter;
  if (!(limit >= 0)) {
    throw new TreeleaseError("resource_invalid", "The limit is not a count.", { hint: "Give a number, 0 or more." });
  }
  const isWanted = (ids: Omit<ResourceOwner, "executionId">): boolean =>
    (scopeId ?? ids.scopeId) === ids.scopeId && (workId ?? ids.workId) === ids.workId;
  const listed = [...(await host.journal.works.list({ cached: true })).records.values()].filter(isWanted);
  const settled = await mapConcurrently(listed, 8, (work) => settle(host, work).catch(() => work));
  const works = new Map(settled.flatMap((work) => (work ? [[workKey(work), work]] : [])));
  const { records } = await host.journal.executions.list({ cached: true });

  const entries = new Map<string, HistoryEntry>();
  for (const [key, { owner, kind, outcome, startedAt, endedAt, workspace, result }] of records) {
    if (!isWanted(owner)) continue;
    const work = works.get(workKey(owner));
    const execution = (work?.last?.executionId === owner.executionId ? work.last.outcome : outcome) ?? "failed";
    const state = work ? workStateOf(work) : "running";
    entries.set(key, { owner, kind, execution, work: state, startedAt, endedAt, workspace, result });
  }
  for (const work of works.values()) {
    for (const { kind, startedAt, executionId } of work.live) {
      const owner = ownerOf(work, { executionId });
      const key = executionKey(owner);
      const workspace = entries.get(key)?.workspace;
      entries.set(key, { owner, kind, execution: "running", work: "running", startedAt, workspace });
    }
  }
  return structuredClone([...entries.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt)).slice(0, limit));
}
