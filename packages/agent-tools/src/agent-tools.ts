import type { AgentTool, AgentToolsOptions } from "./api.js";
import { sourceTool } from "./tools/source.js";
import { worktreeTool } from "./tools/worktree.js";

/** `reference_source` and `reference_worktree`, in that order. One pair serves every turn and every authority. */
export function createAgentTools(options: AgentToolsOptions): [source: AgentTool, worktree: AgentTool] {
  return [sourceTool(options), worktreeTool(options)];
}
