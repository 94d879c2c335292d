import { constants } from "node:os";
import type { RunReport } from "@treelease/host";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseSeconds } from "../input/values.js";
import { addWorkspaceOptions, type WorkspaceOptions, workspaceRequestOf } from "../input/workspace.js";
import { errorLines } from "../output/report.js";
import { writeLines } from "../output/text.js";
import type { Session } from "../session.js";
import { fateLines } from "../views/fates.js";

/** As `timeout` and `env` use them, so that a script can tell our failures from the command's. */
const TIMED_OUT = 124;
const NOT_RUN = 125;

export function register(program: Command): void {
  const command = define(program, "run <command...>", {
    summary: "run a command in a workspace, then clean up",
    detail: `It exits as the command did, or with ${NOT_RUN} if there was no workspace to run it in. After a success unsaved work is rescued and the workspace removed; after a failure the workspace is retained.`,
    examples: [
      ["run -- npm test", "in a clean checkout of the remote's head"],
      ["run --base refs/pull/7/head -- sh -c 'npm ci && npm test'", "at a pull request"],
      ["run --mode work --work issue-12 -- claude", "on a branch; it stays until treelease finish"],
      ["run --sandbox -- ./agent.sh", "confined to a clone of its own"],
    ],
  });
  addWorkspaceOptions(command)
    .usage("[options] -- <command...>")
    .option("--sandbox", "confine the command with bubblewrap, in a clone")
    .option("--timeout <duration>", `stop the command after this long, and exit with ${TIMED_OUT}`, parseSeconds)
    .passThroughOptions()
    .action(action(run));
}

async function run(
  session: Session,
  options: WorkspaceOptions & { sandbox?: boolean; timeout?: number },
  command: string[],
): Promise<void> {
  session.failureStatus = NOT_RUN;
  const host = await session.host({ acquires: true });
  // Only between these two: from then on the terminal is the command's.
  host.on("acquiring", () => session.progress.start("Preparing the workspace"));
  host.on("acquired", () => session.progress.stop());
  host.on("finished", () => session.progress.start("Cleaning up"));
  // No signal of ours: Ctrl-C is for the command to answer, and before it starts the executor calls the run off.
  const report = await host.run({
    ...workspaceRequestOf(options),
    command,
    sandbox: options.sandbox,
    timeoutSeconds: options.timeout,
    stdio: "inherit",
    stdoutToStderr: session.json,
    log: session.progress.log,
  });

  session.print(report);
  // The command has said why it failed, and whoever sent a signal knows.
  if (!session.json && !["completed", "command_failed", "cancelled"].includes(report.code)) {
    writeLines(process.stderr, errorLines(report.error ?? { message: report.summary, hint: hintFor(report, command) }));
  }
  const isRoutine = ({ fate, rescueId, detail }: RunReport["leases"][number]): boolean =>
    (fate === "removed" || fate === "released") && !rescueId && !detail;
  session.note(...report.leases.filter((lease) => !isRoutine(lease)).flatMap(fateLines));
  process.exitCode = exitStatusOf(report);
  if (report.signal === "SIGINT" && process.stderr.isTTY) session.fatalSignal = report.signal;
  await session.maintain();
}

function hintFor({ code }: RunReport, [program = ""]: string[]): string | undefined {
  if (code !== "command_not_found") return undefined;
  return /[\s=]/.test(program)
    ? "No shell reads the command. Give it as separate words, or as: sh -c '...'"
    : "Check PATH. A workspace has only committed files, and those that copy and setup add.";
}

function exitStatusOf({ code, exitCode, signal }: RunReport): number {
  if (code === "timeout") return TIMED_OUT;
  return exitCode ?? (signal ? 128 + constants.signals[signal] : NOT_RUN);
}
