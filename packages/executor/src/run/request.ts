import { checkOwner, isReservedEnvName, isValidEnvName, TreeleaseError } from "@treelease/resource-contract";
import type { RunRequest } from "../api.js";
import { isEnvValue } from "./environment.js";

/** The longest that a timer can wait, in round figures: 23 days. */
const MAX_SECONDS = 2_000_000;
const MIN_LOG_BYTES = 4096;
const MAX_LOG_BYTES = 2 ** 30;

/** Refuses a request that cannot be run, before anything is recorded. No message repeats a value. */
export function checkRequest(request: RunRequest): RunRequest {
  const { command, broker, dir, resume, stdio = "log", timeoutSeconds, graceSeconds, maxLogBytes } = request;
  const owner = checkOwner(request.owner);
  if (!Array.isArray(command) || !command.every(isEnvValue) || !command[0] || command[0].startsWith("-")) {
    throw invalid("The command is not a program and its arguments.", "Give strings without NUL, the program first.");
  }
  if (broker && dir !== undefined) {
    throw invalid("A run cannot have both a workspace and a dir.", "Remove dir, or the binding's resource.");
  }
  if (resume && !(broker && Number.isInteger(resume.segment) && resume.segment > 0)) {
    throw invalid("A resumed run needs a broker and a segment.", "Give the broker, and number segments from 1.");
  }
  if (stdio !== "log" && stdio !== "inherit") throw invalid("stdio is not known.", 'Use "log" or "inherit".');
  checkRange("timeoutSeconds", timeoutSeconds, 0.001, MAX_SECONDS);
  checkRange("graceSeconds", graceSeconds, 0, MAX_SECONDS);
  checkRange("maxLogBytes", maxLogBytes, MIN_LOG_BYTES, MAX_LOG_BYTES);
  for (const name of request.passEnv ?? []) checkVariable("passEnv", name, "");
  for (const field of ["env", "secrets", "trustedEnv"] as const) {
    for (const [name, value] of Object.entries(request[field] ?? {})) checkVariable(field, name, value);
  }
  return { ...request, owner };
}

function checkRange(field: string, value: number | undefined, min: number, max: number): void {
  if (value === undefined || (typeof value === "number" && value >= min && value <= max)) return;
  throw invalid(`${field} is out of range.`, `Give a number from ${min} to ${max}, or leave it out.`);
}

function checkVariable(field: string, name: string, value: unknown): void {
  if (!isValidEnvName(name)) {
    throw invalid(`${field} has a name that no variable can have.`, "Use letters, digits and underscores.");
  }
  if (isReservedEnvName(name) && field !== "trustedEnv") {
    throw invalid(`${field} names ${name}, which is reserved.`, "Use a name that does not start with TREELEASE_.");
  }
  if (!isEnvValue(value)) throw invalid(`${field}.${name} is not usable as a value.`, "Give a string without NUL.");
}

function invalid(message: string, hint: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, { hint, reason: "invalid_config" });
}
