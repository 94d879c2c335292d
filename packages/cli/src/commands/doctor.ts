import type { DoctorCheck, DoctorLevel } from "@treelease/host";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { type Line, type Style, styled } from "../output/text.js";
import type { Session } from "../session.js";

const STYLES: Record<DoctorLevel, Style> = { ok: "green", info: "cyan", warn: "yellow" };
const INDENT = " ".repeat(17);

export function register(program: Command): void {
  define(program, "doctor", {
    summary: "check the set-up and show what needs attention",
    detail: "It changes nothing.",
  })
    .option("--strict", "exit with 1 if a check warns")
    .action(action(doctor));
}

async function doctor(session: Session, { strict }: { strict?: boolean }): Promise<void> {
  const host = await session.host({ acquires: true });
  session.progress.start("Checking");
  const report = await host.doctor();
  session.print(report, () => [...report.checks.flatMap(checkLines), "", styled("dim", `State: ${report.stateDir}`)]);
  if (strict && !report.ok) process.exitCode = 1;
}

function checkLines({ name, level, state, detail, items, hint }: DoctorCheck): Line[] {
  return [
    [
      styled(STYLES[level], level.padEnd(6)),
      styled("bold", name.padEnd(11)),
      state === "ok" ? "" : `${state}: `,
      detail,
    ],
    ...items.map((item) => `${INDENT}${item}`),
    ...(hint ? [[INDENT, styled("cyan", "hint: "), hint]] : []),
  ];
}
