import type { WorkspaceRequest } from "@treelease/host";
import { type Command, Option } from "commander";
import { parseText } from "./values.js";

export interface WorkspaceOptions extends Pick<WorkspaceRequest, "mode" | "branch" | "base" | "fetch" | "binding"> {
  scope?: string;
  work?: string;
  execution?: string;
  sparse?: string[];
}

/** The options by which `run` and `acquire` choose a workspace. */
export function addWorkspaceOptions(command: Command): Command {
  const fetch = new Option("--fetch <when>", '"try" goes on when the remote is out of reach');
  return command
    .optionsGroup("Workspace options:")
    .option("--mode <mode>", "fresh, work, clone or shared (default: the config's, else fresh)", parseText)
    .option("--work <id>", "names the work, so that the next attempt finds its workspace", parseText)
    .option("--branch <name>", "work on this branch, new or existing; implies work mode in place of fresh", parseText)
    .option("--base <rev>", "start at this branch, tag, commit or ref", parseText)
    .addOption(fetch.choices(["always", "try", "never"]))
    .option("--sparse <dir>", "check out only this folder; can be repeated", appendText)
    .option("--scope <id>", "the project or team that the work belongs to", parseText)
    .option("--execution <id>", "names this attempt (default: a new id)", parseText)
    .option("--binding <name>", "one of the config's bindings (default: default)", parseText)
    .optionsGroup("Options:")
    .option("-q, --quiet", "print no progress");
}

export function workspaceRequestOf(options: WorkspaceOptions): WorkspaceRequest {
  const { mode, branch, base, fetch, binding, sparse } = options;
  const ids = { scopeId: options.scope, workId: options.work, executionId: options.execution };
  return { mode, branch, base, fetch, binding, ...ids, params: sparse && { sparse } };
}

function appendText(text: string, earlier: string[] = []): string[] {
  return [...earlier, parseText(text)];
}
