export { createRuntime, type Runtime, type RuntimeOptions } from "./runtime.js";
export type { Agent, AgentContext, Task } from "./scheduler.js";
export type { Attempt, TaskRecord } from "./tasks.js";
