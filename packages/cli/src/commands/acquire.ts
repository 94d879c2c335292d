import type { Command } from "commander";
import { action, define } from "../define.js";
import { addWorkspaceOptions, type WorkspaceOptions, workspaceRequestOf } from "../input/workspace.js";
import type { Session } from "../session.js";
import { printWorkspace } from "../views/workspace.js";

export function register(program: Command): void {
  const command = define(program, "acquire", {
    summary: "lease a workspace until finish, and print its directory",
    examples: [
      ['cd "$(treelease acquire)"', "a clean checkout of the remote's head"],
      ['cd "$(treelease acquire --branch fix/login)"', "on a branch, as git worktree add gives"],
      ["acquire --mode work --work login", "asking again gives the same one"],
    ],
  });
  addWorkspaceOptions(command).action(action(acquire));
}

async function acquire(session: Session, options: WorkspaceOptions): Promise<void> {
  const host = await session.host({ acquires: true });
  session.progress.start("Preparing the workspace");
  const request = { ...workspaceRequestOf(options), log: session.progress.log, signal: session.interruption() };
  printWorkspace(session, await host.acquire(request));
}
