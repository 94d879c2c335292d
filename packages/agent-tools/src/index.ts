export { createAgentTools } from "./agent-tools.js";
export type { AgentTool, AgentToolsOptions, McpOptions, ToolResult, Turn } from "./api.js";
export { WORKER_GUIDANCE } from "./guidance.js";
export { serveMcp } from "./mcp.js";
