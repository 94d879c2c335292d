import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseText } from "../input/values.js";

export function register(program: Command): void {
  define(program, "path", { summary: "print a lease's directory", examples: [['cd "$(treelease path 3fa9)"']] })
    .argument("<ref>", "the lease's ref, or a unique start of it", parseText)
    .action(action(async (session, _, ref: string) => session.printDir(await (await session.host()).get(ref))));
}
