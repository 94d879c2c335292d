import { currentBootId, listProcesses, type ProcessEntry, stopStrays } from "@treelease/system";
import { RUN_ENV } from "./environment.js";
import type { RunRecord } from "./records.js";

/**
 * Stops the command, its group, whatever bears the run's marker, and their descendants. Answers whether all are
 * confirmed gone. `isWatched` says that the command runs or has only just ended, so that its group's id is still its.
 */
export async function stopRun({ marker, graceMs, command }: RunRecord, isWatched: boolean): Promise<boolean> {
  const isOwn = ({ pid, groupId, startTime }: ProcessEntry): boolean =>
    command?.leadsGroup ? groupId === command.pid : pid === command?.pid && startTime === command.startTime;
  const survivors = await stopStrays({
    marker,
    markerName: RUN_ENV.marker,
    isOwn: isWatched ? isOwn : undefined,
    graceMs,
  });
  if (survivors.length > 0) return false;
  if (isWatched || !command?.leadsGroup || command.bootId !== (await currentBootId())) return true;
  // A group with no leader may be ours, or a stranger's with a reused id. It is neither signalled nor called gone.
  const members = (await listProcesses()).filter(isOwn);
  return members.length === 0 || members.some(({ pid }) => pid === command.pid);
}
