import { withAccess } from "../access.js";
import type { WorktreeFate, WorktreeRequest } from "../api.js";
import type { Context } from "../context.js";
import { dropWorker } from "../workers.js";
import { cleanUp } from "./clean-up.js";

export function releaseWorktree(context: Context, request: WorktreeRequest): Promise<WorktreeFate> {
  return withAccess(context, { ...request, offline: true }, async (held, record) => {
    // Only the caller gives it up: any other worker still protects it.
    const workers = dropWorker(record.workers, request.worker ?? process.pid);
    const releasedAt = record.releasedAt ?? new Date(context.now()).toISOString();
    return cleanUp(context, held, await held.write({ ...record, workers, releasedAt }), request.signal);
  });
}
