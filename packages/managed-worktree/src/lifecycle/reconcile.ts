import { messageOf, throwIfAborted } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { ManagedWorktrees, WorktreeFate } from "../api.js";
import type { Context } from "../context.js";
import { isUnchanged } from "../evidence/work.js";
import { isDue, type WorktreeRecord } from "../record.js";
import { cleanUp, retainedFate } from "./clean-up.js";
import { undoCreation } from "./remove.js";

export async function reconcile(context: Context, signal?: AbortSignal): ReturnType<ManagedWorktrees["reconcile"]> {
  const { records, damaged } = await context.ledger.list();
  const nowMs = context.now();
  const pending = [...records.values()].filter((record) => record.phase === "creating" || isDue(record, nowMs));
  const fates = await mapConcurrently(pending, 4, (record) =>
    settle(context, record, signal).catch((error: unknown) => {
      throwIfAborted(signal);
      return retainedFate(record, { reason: "cleanup_failed", detail: messageOf(error) });
    }),
  );
  return {
    removed: fates.flatMap((fate) => (fate?.outcome === "removed" ? [fate.id] : [])),
    retained: fates.flatMap((fate) => (fate?.outcome === "retained" ? [fate] : [])),
    damaged: damaged.map(({ id, path, error }) => ({ id, path, message: error.message, hint: error.hint })),
  };
}

async function settle(
  context: Context,
  listed: WorktreeRecord,
  signal?: AbortSignal,
): Promise<WorktreeFate | undefined> {
  throwIfAborted(signal);
  const { retention, seen } = listed;
  // No flush: a change that is missed here only delays a removal until the kernel has written it back.
  const isAsBefore = retention?.reason === "unsaved" && seen?.state === "unsaved";
  if (isAsBefore && (await isUnchanged(context, listed)))
    return retainedFate(listed, { ...retention, detail: seen.detail });
  return context.ledger.ifFree(listed.id, async (held): Promise<WorktreeFate | undefined> => {
    const record = await held.read();
    if (record?.phase !== "creating") {
      return record && isDue(record, context.now()) ? cleanUp(context, held, record, signal) : undefined;
    }
    // Its creator held this lock to the end, so it has died.
    await undoCreation(context, held);
    return { id: held.id, outcome: "removed" };
  });
}
