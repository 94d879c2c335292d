import { TreeleaseError } from "@treelease/resource-contract";
import { type HeldLock, pathExists, sleep, tryLock } from "@treelease/system";
import type { Context } from "../context.js";
import type { Running } from "./operations.js";

const MAX_POLL_MS = 100;

/** One of the host's turns to acquire or refresh. It is a kernel lock, so a crash gives it back. */
export async function takeSlot({ settings, locks }: Context, running: Running, deadlineMs: number): Promise<HeldLock> {
  for (let round = 0; ; round++) {
    for (let index = 0; index < settings.maxActive; index++) {
      const slot = await tryLock(locks.slot(index));
      if (slot) return slot;
    }
    if (performance.now() >= deadlineMs) {
      // Who has the turns, and for what, is another domain's business.
      throw new TreeleaseError("resource_unavailable", `No turn to fetch came within ${settings.waitSeconds} s.`, {
        hint: "Try again later, or raise reference.maxActive.",
        reason: "busy",
      });
    }
    if (round === 0) running.report({ phase: "waiting" });
    await sleep(Math.min(2 ** round, MAX_POLL_MS), running.signal);
  }
}

export async function isLocked(path: string): Promise<boolean> {
  if (!(await pathExists(path))) return false;
  const probe = await tryLock(path);
  await probe?.release();
  return probe === undefined;
}
