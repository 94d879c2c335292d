import { WORK_OUTCOMES, type WorkOutcome } from "@treelease/resource-contract";
import { type Command, Option } from "commander";
import { action, define } from "../define.js";
import { findLease, leaseArgument } from "../input/lease.js";
import { parseText } from "../input/values.js";
import type { Session } from "../session.js";
import { fateLines } from "../views/fates.js";

export function register(program: Command): void {
  define(program, "finish", {
    summary: "end a lease's execution and its work",
    detail: "Completed: unsaved work is rescued and the workspace removed. Failed or cancelled: it is retained.",
    examples: [["finish fix/login"], ["finish 3fa9 --outcome failed", "keep it for a look"]],
  })
    .addArgument(leaseArgument())
    .addOption(new Option("--outcome <outcome>", "how it ended").choices(WORK_OUTCOMES).default("completed"))
    .option("--execution <id>", "the attempt to end (default: the one that acquired it last)", parseText)
    .action(action(finish));
}

async function finish(
  session: Session,
  options: { outcome: WorkOutcome; execution?: string },
  name: string,
): Promise<void> {
  const { host, ref } = await findLease(session, name);
  session.progress.start("Looking for unsaved work and cleaning up");
  // This process must not be what keeps the workspace in use.
  process.chdir("/");
  const fates = await host.finishLease(ref, { outcome: options.outcome, executionId: options.execution });
  session.print(fates, () => fates.flatMap(fateLines));
  await session.maintain();
}
