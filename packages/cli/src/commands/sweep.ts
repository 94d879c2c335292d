import type { Command } from "commander";
import { action, define } from "../define.js";
import type { Session } from "../session.js";
import { failureLines } from "../views/fates.js";
import { sweepLines } from "../views/sweep.js";

export function register(program: Command): void {
  define(program, "sweep", {
    summary: "remove the spare workspaces that are clean and pushed",
    detail: "It looks at retained workspaces and at directories that no lease holds, and says why it keeps any.",
    examples: [["sweep --dry-run"]],
  })
    .option("-n, --dry-run", "say what would go, and change nothing")
    .action(action(sweep));
}

async function sweep(session: Session, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const host = await session.host();
  session.progress.start("Sweeping");
  const result = await host.sweep({ dryRun, signal: session.interruption() });
  const lines = sweepLines(result);
  session.print(result, () => (lines.length > 0 ? lines : ["Nothing to sweep."]));
  session.note(...failureLines(result.failures));
  if (result.failures.length > 0) process.exitCode = 1;
}
