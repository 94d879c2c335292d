export type {
  Executor,
  ExecutorOptions,
  RunCode,
  RunError,
  RunObservation,
  RunRequest,
  RunResult,
  RunWorkspace,
  SandboxOptions,
} from "./api.js";
export { createExecutor } from "./executor.js";
export { RUN_ENV } from "./run/environment.js";
export { checkSandbox } from "./sandbox/bubblewrap.js";
