import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseText } from "../input/values.js";
import { count } from "../output/words.js";
import type { Session } from "../session.js";

export function register(program: Command): void {
  define(program, "warm", {
    summary: "make spares now, so that the next workspace is instant",
    examples: [["warm"], ["warm --sandbox", "for run --sandbox"]],
  })
    .option("--mode <mode>", "the mode that will be asked for", parseText)
    .option("--sandbox", "for runs that will ask for a sandbox")
    .option("--scope <id>", "only this scope's (default: every scope in the config)", parseText)
    .option("-q, --quiet", "print no progress")
    .action(action(warm));
}

async function warm(
  session: Session,
  { mode, scope, sandbox }: { mode?: string; scope?: string; sandbox?: boolean },
): Promise<void> {
  const host = await session.host({ acquires: true });
  session.progress.start("Making spares");
  const results = await host.warm({
    mode,
    sandbox,
    scopeId: scope,
    log: session.progress.log,
    signal: session.interruption(),
  });
  session.print(results, () =>
    results.length === 0
      ? ["No binding has spares to make."]
      : results.map(({ checkout, kind, ready, made }) => `${checkout}: ${count(ready, `spare ${kind}`)}, ${made} new`),
  );
  await session.maintain();
}
