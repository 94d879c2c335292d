import type { HistoryEntry } from "@treelease/host";
import { isExecutionSuccess } from "@treelease/resource-contract";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseCount, parseText } from "../input/values.js";
import { table } from "../output/table.js";
import { type Line, type Span, styled } from "../output/text.js";
import { formatSeconds, fromNow } from "../output/words.js";
import type { Session } from "../session.js";

export function register(program: Command): void {
  define(program, "history", {
    summary: "show past and running executions, newest first",
    examples: [["history --work issue-12", "every attempt at one piece of work"]],
  })
    .option("--work <id>", "only this work's", parseText)
    .option("--scope <id>", "only this scope's", parseText)
    .option("--limit <count>", "at most this many (default: 50)", parseCount)
    .action(action(history));
}

async function history(session: Session, options: { work?: string; scope?: string; limit?: number }): Promise<void> {
  const host = await session.host();
  const entries = await host.history({ workId: options.work, scopeId: options.scope, limit: options.limit });
  session.print(entries, () => historyLines(entries));
}

function historyLines(entries: HistoryEntry[]): Line[] {
  if (entries.length === 0) return ["Nothing has run yet."];
  return table(entries, [
    { title: "STARTED", cell: ({ startedAt }) => fromNow(startedAt) },
    {
      title: "TOOK",
      cell: ({ startedAt, endedAt }) => endedAt && formatSeconds((Date.parse(endedAt) - Date.parse(startedAt)) / 1000),
    },
    { title: "WORK", cell: ({ owner }) => owner.workId, canShrink: true },
    { title: "OUTCOME", cell: outcomeOf },
    { title: "SUMMARY", cell: ({ workspace, result }) => workspace?.summary ?? result?.summary, canShrink: true },
  ]);
}

function outcomeOf({ execution, result }: HistoryEntry): Span {
  if (execution === "running") return styled("cyan", execution);
  if (isExecutionSuccess(execution)) return styled("green", execution);
  const cause = result?.code === "command_failed" ? (result.signal ?? `exit ${result.exitCode}`) : result?.code;
  return styled("red", cause && cause !== execution ? `${execution} (${cause})` : execution);
}
