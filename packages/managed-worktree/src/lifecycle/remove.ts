import { flushVolume, type Pool } from "@treelease/btrfs-pool";
import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import type { Context } from "../context.js";
import { observeNow, type Target, type Work } from "../evidence/work.js";
import type { Held } from "../ledger.js";
import type { WorktreeRecord } from "../record.js";
import { poolOf } from "../storage.js";
import { findOccupants, type User } from "../workers.js";

/** A root, with what is left of its record. */
export type Removable = Target & Partial<Pick<WorktreeRecord, "source" | "workers">>;

/** Removes a worktree only if nobody uses it and it still holds exactly what was `seen`. */
export async function removeIfUnchanged(
  context: Context,
  held: Held,
  target: Removable & { seen: Work },
  signal: AbortSignal | undefined,
): Promise<void> {
  const pool = await poolOf(context, target.root);
  // In this order, a writer is either still here to be found, or has left its mark for the second look.
  const [user] = await findOccupants(target.root, target.workers ?? []);
  if (user) throw inUseError(user);
  const { work } = await observeNow(context, pool, target, signal);
  if (work.state !== target.seen.state || work.fingerprint !== target.seen.fingerprint) {
    throw new TreeleaseError("resource_unavailable", "It changed while it was being checked.", {
      hint: "Nothing was removed. Look at it again.",
      reason: "evidence_changed",
    });
  }
  throwIfAborted(signal);
  await remove(context, pool, held, target);
}

/** For a worktree whose path was never handed out. */
export async function undoCreation(context: Context, held: Held): Promise<void> {
  const record = await held.read();
  if (record) await remove(context, await poolOf(context, record.root), held, record);
}

export function inUseError({ pid, name }: User): TreeleaseError {
  return new TreeleaseError("resource_unavailable", `Process ${pid} (${name}) uses it.`, {
    hint: "Let that process finish or end it, then try again.",
    reason: "in_use",
  });
}

/** The record goes last, and only once the deletion is on disk: after a crash, cleanup finds it and finishes. */
async function remove({ reference }: Context, pool: Pool, held: Held, { root, source }: Removable): Promise<void> {
  await pool.delete(root);
  await flushVolume(pool.path);
  const pinned = source ? [source] : (await reference.usage()).sources.filter(({ pins }) => pins.includes(held.id));
  for (const { id } of pinned) await reference.unpin(id, held.id);
  await held.remove();
}
