import type { Command } from "commander";
import { action, define } from "../define.js";
import { findLease, leaseArgument } from "../input/lease.js";

export function register(program: Command): void {
  define(program, "path", { summary: "print a lease's directory", examples: [['cd "$(treelease path fix/login)"']] })
    .addArgument(leaseArgument())
    .action(
      action(async (session, _, name: string) => {
        const { host, ref } = await findLease(session, name);
        session.printDir(await host.get(ref));
      }),
    );
}
