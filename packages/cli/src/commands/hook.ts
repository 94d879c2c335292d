import { existsSync } from "node:fs";
import { isTreeleaseError } from "@treelease/resource-contract";
import { type Command, Option } from "commander";
import { action, define } from "../define.js";
import { type CreatePayload, type RemovePayload, readHookPayload } from "../input/claude-code.js";
import { parseText } from "../input/values.js";
import type { Session } from "../session.js";
import { fateLines } from "../views/fates.js";

interface HookOptions {
  mode: string;
  base?: string;
  binding?: string;
}

export function register(program: Command): void {
  const hook = define(program, "hook", { summary: "act as another tool's worktree hook" });
  define(hook, "claude-code", {
    summary: "answer Claude Code's WorktreeCreate and WorktreeRemove hooks",
    detail: "It reads the event from standard input. Name it as the command of both hooks in .claude/settings.json.",
    examples: [[`echo '{"hook_event_name":"WorktreeCreate","name":"login"}' | treelease hook claude-code`]],
  })
    .addOption(new Option("--mode <mode>", "the kind of workspace").choices(["work", "clone"]).default("work"))
    .option("--base <rev>", "where a new branch starts (default: the remote's base branch)", parseText)
    .option("--binding <name>", "one of the config's bindings (default: default)", parseText)
    .action(
      action(async (session, options: HookOptions) => {
        const payload = await readHookPayload();
        await (payload.event === "WorktreeCreate" ? create(session, options, payload) : remove(session, payload));
      }),
    );
}

async function create(session: Session, options: HookOptions, { name, cwd }: CreatePayload): Promise<void> {
  const host = await session.host({ acquires: true, cwd });
  const workspace = await host.acquire({
    mode: options.mode,
    base: options.base,
    binding: options.binding,
    // By name and not by session, so that `claude --worktree NAME` returns to its files, as it does without the hook.
    workId: `claude-${name}`,
    branch: `worktree-${name}`,
    // A session must start on a train too.
    fetch: "try",
    log: session.progress.log,
    signal: session.interruption(),
  });
  session.printDir(workspace);
}

async function remove(session: Session, { path }: RemovePayload): Promise<void> {
  // The hook starts in the workspace, which can go only if nothing stands in it.
  const host = await session.host();
  process.chdir("/");
  const fates = await host.finishLease(path).catch((error: unknown) => {
    if (isTreeleaseError(error, "resource_not_found") && !existsSync(path)) return [];
    throw error;
  });
  session.print(fates);
  session.note(...fates.flatMap(fateLines));
  await session.maintain();
}
