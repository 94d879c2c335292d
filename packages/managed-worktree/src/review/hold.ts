import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { unlessDamaged } from "@treelease/system";
import { noSuchWorktree, revokedAmong, withAccess } from "../access.js";
import type { Context } from "../context.js";
import { observeNow } from "../evidence/work.js";
import { AREA, isWorktreeId } from "../layout.js";
import type { Held } from "../ledger.js";
import { cleanUp } from "../lifecycle/clean-up.js";
import { type Removable, removeIfUnchanged } from "../lifecycle/remove.js";
import { isDue, type WorktreeRecord } from "../record.js";
import { assertOnPool, mountedPool } from "../storage.js";
import { findOccupants, presentWorkers } from "../workers.js";
import { exportWork } from "./export.js";
import { orphanSubject, subjectOf } from "./subject.js";
import type { HeldForReview, ReviewRequest } from "./types.js";

/** Locks a worktree that waits, and inspects it, from no cache, for a person's decision. The operator needs no grant. */
export async function withSubject<T>(
  context: Context,
  id: string,
  request: ReviewRequest,
  use: (held: HeldForReview) => Promise<T>,
): Promise<T> {
  const { authority, signal } = request;
  const review = async (held: Held, record?: WorktreeRecord) => use(await examine(context, held, record, request));
  if (authority !== "operator") return withAccess(context, { authority, id, signal, offline: true }, review);
  if (!isWorktreeId(id)) throw noSuchWorktree(id);
  return context.ledger.withLock(id, signal, async (held) => review(held, await unlessDamaged(held.read())));
}

async function examine(
  context: Context,
  held: Held,
  record: WorktreeRecord | undefined,
  { authority, signal }: ReviewRequest,
): Promise<HeldForReview> {
  const isActive = record !== undefined && !isDue(record, context.now());
  if (isActive && (record.phase !== "ready" || !(await revokedAmong(context, [record])).has(record))) {
    throw new TreeleaseError("resource_not_found", `Worktree ${held.id} is in use again, and waits for no decision.`, {
      hint: "Nothing was done. List the findings again.",
    });
  }
  const pool = await mountedPool(context);
  const target: Removable = { root: join(pool.path, AREA, held.id), ...record, seen: undefined };
  const { root, workers = [] } = target;
  const { work, inspection } = await observeNow(context, assertOnPool(pool, root), target, signal);
  return {
    subject: record
      ? subjectOf(record, work, await presentWorkers(workers), context.now())
      : await orphanSubject(held.id, root, work),
    users: await findOccupants(root, workers),
    async export(toDir) {
      // It hands out content, so the remote must agree too.
      if (record && authority !== "operator") {
        await context.reference.authorize({ authority, source: record.source, signal });
      }
      await exportWork({ poolPath: pool.path, root, inspection, toDir, signal });
    },
    async discard() {
      await removeIfUnchanged(context, held, { ...target, seen: work }, signal);
      // It is gone by now, however the wait for its space ends.
      await pool.reclaim().catch(() => {});
    },
    retry: async () => record && cleanUp(context, held, await held.write({ ...record, isKept: undefined }), signal),
    keep: async () => record && held.write({ ...record, isKept: true }),
  };
}
