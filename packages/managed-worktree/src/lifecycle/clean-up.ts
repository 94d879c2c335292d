import { isDeepStrictEqual } from "node:util";
import { isTreeleaseError, messageOf, throwIfAborted } from "@treelease/resource-contract";
import type { WorktreeFate } from "../api.js";
import type { Context } from "../context.js";
import { observeNow, type Work } from "../evidence/work.js";
import { workTreeOf } from "../layout.js";
import type { Held } from "../ledger.js";
import type { Retention, WorktreeRecord } from "../record.js";
import { poolOf } from "../storage.js";
import { presentWorkers } from "../workers.js";
import { inUseError, removeIfUnchanged } from "./remove.js";

/** The one automatic cleanup: removes a due worktree that is clean and unused, and otherwise records why not. */
export async function cleanUp(
  context: Context,
  held: Held,
  record: WorktreeRecord,
  signal: AbortSignal | undefined,
): Promise<WorktreeFate> {
  const [worker] = await presentWorkers(record.workers);
  const retain = async (retention: Retention, work?: Work): Promise<WorktreeFate> => {
    const seen = work?.stamp === undefined ? record.seen : work;
    if (!isDeepStrictEqual([retention, seen?.stamp], [record.retention, record.seen?.stamp])) {
      // Workers that are gone stay gone, so no later scan need look for them.
      await held.write({ ...record, retention, seen, workers: worker ? record.workers : [] });
    }
    return retainedFate(record, retention);
  };
  if (record.isKept) return retain({ reason: "kept", detail: "A reviewer chose to keep it." });

  let work: Work | undefined;
  try {
    if (worker) throw inUseError(worker);
    const pool = await poolOf(context, record.root);
    ({ work } = await observeNow(context, pool, { ...record, seen: undefined }, signal));
    if (work.state === "clean") {
      await removeIfUnchanged(context, held, { ...record, seen: work }, signal);
      return { id: record.id, outcome: "removed" };
    }
  } catch (error) {
    throwIfAborted(signal);
    const isBusy = isTreeleaseError(error) && ["in_use", "evidence_changed"].includes(error.reason ?? "");
    return retain({ reason: isBusy ? "in_use" : work ? "cleanup_failed" : "unknown", detail: messageOf(error) }, work);
  }
  return retain({ reason: work.state, detail: work.detail }, work);
}

export function retainedFate({ id, root }: WorktreeRecord, retention: Retention): WorktreeFate {
  return { id, outcome: "retained", dir: workTreeOf(root).dir, ...retention };
}
