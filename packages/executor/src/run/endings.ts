import { constants } from "node:os";
import type { TreeleaseError } from "@treelease/resource-contract";
import type { RunCode, RunResult } from "../api.js";

/** How a run ended, before the record adds where and when. */
export type Ending = Pick<RunResult, "outcome" | "code" | "summary" | "permanent" | "exitCode" | "signal" | "error">;
export type Exit = Pick<RunResult, "exitCode" | "signal">;

export function ending(code: RunCode, summary: string, rest: Partial<Ending> = {}): Ending {
  const outcome = code === "completed" || code === "cancelled" ? code : "failed";
  return { outcome, code, summary, permanent: false, exitCode: null, signal: null, ...rest };
}

/** A command that died of a signal that its caller sent, or said so as shells do, was cancelled and did not fail. */
export function exitEnding(exit: Exit, received: Iterable<NodeJS.Signals>): Ending {
  const { exitCode, signal } = exit;
  if (exitCode === 0) return ending("completed", "The command exited with status 0.", exit);
  const cause = [...received].find((name) => name === signal || exitCode === 128 + constants.signals[name]);
  if (cause) return cancelledEnding(cause, exit);
  const how = signal ? `was ended by ${signal}` : `exited with status ${exitCode}`;
  return ending("command_failed", `The command ${how}.`, exit);
}

export function cancelledEnding(by?: NodeJS.Signals, exit: Exit = { exitCode: null, signal: by ?? null }): Ending {
  return ending("cancelled", by ? `The run was cancelled by ${by}.` : "The run was cancelled.", exit);
}

export function timeoutEnding(exit?: Exit): Ending {
  return ending("timeout", "The command ran past its time limit and was stopped.", exit);
}

export function workspaceEnding(error: TreeleaseError): Ending {
  if (error.code === "resource_exhausted") return { ...refusal("workspace_no_space", error), summary: error.message };
  return refusal(error.code === "resource_setup" ? "workspace_setup_failed" : "workspace_unavailable", error);
}

export function refusal(code: RunCode, error: TreeleaseError): Ending {
  return ending(code, error.message.split("\n", 1).join(), { permanent: error.permanent, error: error.toJSON() });
}

export function spawnEnding(program: string, { code }: NodeJS.ErrnoException): Ending {
  const name = JSON.stringify(program.slice(0, 200));
  return code === "ENOENT" || code === "ENOTDIR"
    ? ending("command_not_found", `The command ${name} was not found.`, { exitCode: 127 })
    : ending("command_not_executable", `The command ${name} could not be started: ${code}.`, { exitCode: 126 });
}
