import { throwIfAborted } from "@treelease/resource-contract";
import { sleep, untilAborted } from "@treelease/system";
import { countQueuedDeletions, flush, trim } from "../kernel/filesystem.js";
import type { PoolSpace, ReclaimOptions, ReclaimResult } from "../types.js";
import type { Volume } from "../volume/volume.js";

const PAUSE_MS = 15;
/** The cleaner shows no sign while it works on a subvolume, so it counts as done once usage has stopped falling. */
const QUIET_ROUNDS = { queueKnown: 4, queueUnknown: 12 };

/** Drives the kernel's cleaner and watches allocation fall. Nothing is credited that was not seen. */
export async function reclaimSpace(
  volume: Volume,
  measure: () => Promise<PoolSpace>,
  { neededBytes = Number.POSITIVE_INFINITY, timeoutMs = 10_000, signal }: ReclaimOptions = {},
): Promise<ReclaimResult> {
  const deadline = AbortSignal.timeout(Math.min(Math.max(Math.ceil(timeoutMs), 0), 2 ** 31 - 1));
  const first = await measure();
  let space = first;
  let lowestBytes = first.usedBytes;
  let timedOut = false;
  try {
    for (let quietRounds = 0; space.balanceBytes < neededBytes;) {
      // A flush waits for every writer's data, so it may well outlast the deadline.
      await untilAborted(untilAborted(flush(volume.path), deadline), signal);
      await sleep(PAUSE_MS, signal);
      const queued = await countQueuedDeletions(volume.path);
      space = await measure();
      quietRounds = queued || space.usedBytes < lowestBytes ? 0 : quietRounds + 1;
      lowestBytes = Math.min(lowestBytes, space.usedBytes);
      if (quietRounds >= QUIET_ROUNDS[queued === undefined ? "queueUnknown" : "queueKnown"]) break;
    }
    // For other users the kernel hands freed space back by itself, a little later.
    if (space.balanceBytes < neededBytes && volume.backing && process.geteuid?.() === 0) {
      await untilAborted(untilAborted(trim(volume.path), deadline), signal);
      space = await measure();
    }
  } catch (error) {
    throwIfAborted(signal);
    if (!deadline.aborted) throw error;
    timedOut = true;
    space = await measure();
  }
  return { freedBytes: Math.max(first.usedBytes - space.usedBytes, 0), availableBytes: space.availableBytes, timedOut };
}
