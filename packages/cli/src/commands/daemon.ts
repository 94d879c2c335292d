import type { HostEvent } from "@treelease/host";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseSeconds } from "../input/values.js";
import { errorLines } from "../output/report.js";
import { type Line, styled, writeLines } from "../output/text.js";
import type { Session } from "../session.js";
import { fateLines } from "../views/fates.js";
import { sweepLines } from "../views/sweep.js";

export function register(program: Command): void {
  define(program, "daemon", {
    summary: "reconcile and sweep on timers, until it is stopped",
    detail: "It stays in the foreground and logs to standard error: with --json, one event to a line.",
    examples: [["daemon --sweep-interval 1h"]],
  })
    .option("--reconcile-interval <duration>", "(default: the config's, else 5s)", parseSeconds)
    .option("--sweep-interval <duration>", "(default: the config's, else 6h)", parseSeconds)
    .action(action(daemon));
}

async function daemon(
  session: Session,
  options: { reconcileInterval?: number; sweepInterval?: number },
): Promise<void> {
  const signal = session.interruption();
  const host = await session.host();
  host.on((event) => {
    const lines = session.json ? [JSON.stringify(event)] : eventLines(event).map((line) => stamp(event.at, line));
    writeLines(process.stderr, lines);
  });
  session.note(stamp(new Date().toISOString(), `Maintaining ${host.stateDir}`));
  await host.daemon({ signal, reconcileSeconds: options.reconcileInterval, sweepSeconds: options.sweepInterval });
  session.print({ stoppedBy: session.fatalSignal });
  // Being stopped is how a daemon succeeds.
  session.fatalSignal = undefined;
}

function stamp(at: string, line: Line): Line {
  return [styled("dim", `${at} `), ...[line].flat()];
}

function eventLines(event: HostEvent): Line[] {
  switch (event.type) {
    case "released":
      return fateLines(event);
    case "swept":
      return sweepLines(event);
    case "maintenance_failed":
      return errorLines({ ...event.error, message: `${event.task}: ${event.error.message}` });
    case "spare_failed":
      return errorLines({ message: `No spare of ${event.checkout}: ${event.message}` }, "warning");
    default:
      return [];
  }
}
