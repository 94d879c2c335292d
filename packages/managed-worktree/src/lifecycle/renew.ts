import { TreeleaseError } from "@treelease/resource-contract";
import { withAccess } from "../access.js";
import type { ManagedWorktree, WorktreeRequest } from "../api.js";
import type { Context } from "../context.js";
import { handOut } from "../describe.js";
import { poolOf } from "../storage.js";
import { addWorker } from "../workers.js";

/** The only thing that moves a worktree's expiry. */
export function restartClock(
  context: Context,
  request: WorktreeRequest,
  verb: "resume" | "renew",
): Promise<ManagedWorktree> {
  return withAccess(context, request, async (held, stored) => {
    const { releasedAt, retention: _retention, isKept: _isKept, seen: _seen, ...record } = stored;
    // A renewal that was already on its way must not undo a release.
    if (verb === "renew" && releasedAt !== undefined) {
      throw new TreeleaseError("resource_invalid", `Worktree ${held.id} was released, and is retained.`, {
        hint: "Resume it to go on working in it.",
        reason: "released",
      });
    }
    await poolOf(context, record.root);
    const workers = await addWorker(record.workers, request.worker);
    const renewed = { ...record, workers, expiresAt: expiryFromNow(context) };
    const worktree = await handOut(renewed, context.now());
    await held.write(renewed);
    return worktree;
  });
}

export function expiryFromNow({ now, settings }: Context): string {
  return new Date(now() + settings.inactivitySeconds * 1000).toISOString();
}
