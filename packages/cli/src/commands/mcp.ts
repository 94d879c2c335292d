import type { Command } from "commander";
import { action, define } from "../define.js";
import { type AuthorityOptions, addAuthorityOptions, authorityOf } from "../input/authority.js";
import { reportError } from "../output/report.js";
import type { Session } from "../session.js";

export function register(program: Command): void {
  const command = define(program, "mcp", {
    summary: "serve the reference source tools over MCP on stdio",
    detail: "Every call acts for the authority that is given here.",
    examples: [["claude mcp add treelease -- treelease mcp"]],
  });
  addAuthorityOptions(command).action(action(serve));
}

async function serve(session: Session, options: AuthorityOptions): Promise<void> {
  const [{ serveMcp }, { reference, worktrees }] = await Promise.all([
    import("@treelease/agent-tools"),
    session.host(),
  ]);
  await serveMcp({
    reference,
    worktrees,
    authority: authorityOf(options),
    // The server lives as long as its client, so it stands for the agent.
    worker: process.pid,
    signal: session.interruption(),
    onError: (error) => reportError(error, false),
  });
  await session.maintain();
}
