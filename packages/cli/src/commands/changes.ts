import type { Command } from "commander";
import { action, define } from "../define.js";
import { findLease, leaseArgument } from "../input/lease.js";
import type { Session } from "../session.js";
import { printChanges } from "../views/changes.js";

export function register(program: Command): void {
  define(program, "changes", {
    summary: "show what a workspace holds beyond its start",
    examples: [["changes 3fa9"], ["treelease changes 3fa9 --patch | git apply", "bring the changes here"]],
  })
    .addArgument(leaseArgument())
    .option("-p, --patch", "as a patch for git apply")
    .action(action(changes));
}

async function changes(session: Session, { patch }: { patch?: boolean }, name: string): Promise<void> {
  const { host, ref } = await findLease(session, name);
  printChanges(session, await host.changes(ref, { patch, signal: session.interruption() }));
}
