import { resolve } from "node:path";
import { WORK_OUTCOMES, type WorkOutcome } from "@treelease/resource-contract";
import { type Command, Option } from "commander";
import { action, define } from "../define.js";
import { parseText } from "../input/values.js";
import type { Session } from "../session.js";
import { fateLines } from "../views/fates.js";

export function register(program: Command): void {
  define(program, "finish", {
    summary: "end a lease's execution and its work",
    detail: "Completed: unsaved work is rescued and the workspace removed. Failed or cancelled: it is retained.",
    examples: [["finish 3fa9"], ["finish 3fa9 --outcome failed", "keep it for a look"]],
  })
    .argument("<ref>", "the lease's ref, a unique start of it, or its directory", parseText)
    .addOption(new Option("--outcome <outcome>", "how it ended").choices(WORK_OUTCOMES).default("completed"))
    .option("--execution <id>", "the attempt to end (default: the one that acquired it last)", parseText)
    .action(action(finish));
}

async function finish(
  session: Session,
  options: { outcome: WorkOutcome; execution?: string },
  ref: string,
): Promise<void> {
  const host = await session.host();
  session.progress.start("Looking for unsaved work and cleaning up");
  const target = ref === "." || ref.includes("/") ? resolve(ref) : ref;
  // This process must not be what keeps the workspace in use.
  process.chdir("/");
  const fates = await host.finishLease(target, { outcome: options.outcome, executionId: options.execution });
  session.print(fates, () => fates.flatMap(fateLines));
  await session.maintain();
}
