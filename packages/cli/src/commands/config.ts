import type { ConfigDiagnostic, ConfigReport } from "@treelease/host";
import { TreeleaseError } from "@treelease/resource-contract";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { errorLines } from "../output/report.js";
import { type Line, styled } from "../output/text.js";
import { count } from "../output/words.js";
import type { Session } from "../session.js";

export function register(program: Command): void {
  const config = define(program, "config", {
    summary: "check the config",
    examples: [["config check --config treelease.config.json"]],
  });
  define(config, "check", {
    summary: "show every problem of the config, with its path and its fix",
    detail: "Problems make it exit with 1; warnings do not.",
  }).action(action(check));
}

async function check(session: Session): Promise<void> {
  const { checkConfig } = await import("@treelease/host");
  const report = await checkConfig(session.location);
  const verdict = verdictOf(report);
  const hint = report.problems[0]?.hint;
  const error = hint === undefined ? undefined : new TreeleaseError("resource_invalid", verdict, { hint });
  session.print({ ...report, error }, () => [
    ...report.problems.flatMap((problem) => diagnosticLines(problem, "error")),
    ...report.warnings.flatMap((warning) => diagnosticLines(warning, "warning")),
    styled(report.ok ? "green" : "red", verdict),
  ]);
  if (!report.ok) process.exitCode = 1;
}

function verdictOf({ ok, files, problems }: ConfigReport): string {
  if (!ok) return `The config has ${count(problems.length, "problem")}.`;
  return files.length > 0 ? `No problem in ${files.join(" or ")}.` : "There is no config file, so the defaults apply.";
}

function diagnosticLines({ file, at, code, message, hint }: ConfigDiagnostic, label: string): Line[] {
  return [...errorLines({ message: `${[file, at, message].filter(Boolean).join(": ")} [${code}]`, hint }, label), ""];
}
