import type { SourceProgress, SourceResult } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import { errorLines } from "../output/report.js";
import type { Line } from "../output/text.js";
import { fromNow } from "../output/words.js";
import type { Session } from "../session.js";

const PHASES: Record<SourceProgress["phase"], string> = {
  resolving: "Finding the repository",
  validating: "Checking access",
  waiting: "Waiting for a turn",
  fetching: "Fetching",
  "checking-out": "Checking out",
  publishing: "Publishing",
};

export function showSourceProgress({ progress }: Session): (step: SourceProgress) => void {
  return ({ phase, receivedBytes }) =>
    progress.start(receivedBytes ? `${PHASES[phase]}: ${formatBytes(receivedBytes)}` : PHASES[phase]);
}

export function staleLines({ refreshedAt, refreshError }: Pick<SourceResult, "refreshedAt" | "refreshError">): Line[] {
  if (!refreshError) return [];
  const message = `This source is stale, last refreshed ${fromNow(refreshedAt)}. ${refreshError.message}`;
  return errorLines({ message, hint: refreshError.hint }, "warning");
}
