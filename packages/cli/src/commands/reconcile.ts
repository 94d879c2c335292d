import type { Command } from "commander";
import { action, define } from "../define.js";
import type { Session } from "../session.js";
import { failureLines, fateLines } from "../views/fates.js";

export function register(program: Command): void {
  define(program, "reconcile", {
    summary: "release finished leases, and retry failed cleanups",
    detail: "The daemon does this on a timer; without one, run and finish do it when it is due.",
  }).action(action(reconcile));
}

async function reconcile(session: Session): Promise<void> {
  const host = await session.host();
  session.progress.start("Reconciling");
  const result = await host.reconcile({ signal: session.interruption() });
  session.print(result, () => (result.leases.length > 0 ? result.leases.flatMap(fateLines) : ["No lease is due."]));
  session.note(...failureLines(result.failures));
  if (result.failures.length > 0) process.exitCode = 1;
}
