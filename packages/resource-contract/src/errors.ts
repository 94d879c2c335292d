import { constants } from "node:os";
import type { Resource } from "./resource.js";

/** The codes that every provider and every service answers with. */
export const ERROR_CODES = [
  "resource_invalid",
  "resource_not_found",
  "resource_setup",
  "resource_unsupported",
  "resource_exhausted",
  "resource_unavailable",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export interface ErrorOptions {
  /** What to do about it. */
  hint: string;
  /** Whether trying again cannot help. Defaults to true for invalid, unsupported and not-found errors. */
  permanent?: boolean;
  /** A finer, stable cause within the code, such as `lock_timeout`. */
  reason?: string | undefined;
  /** With `resource_setup`: the workspace, usable for inspection. */
  resource?: Resource | undefined;
  cause?: unknown;
}

const PERMANENT_CODES: readonly ErrorCode[] = ["resource_invalid", "resource_unsupported", "resource_not_found"];
const BRAND = Symbol.for("treelease.error");

/** Every refusal and failure: a stable code, a message that names the cause, and a hint that names the fix. */
export class TreeleaseError extends Error {
  override readonly name = "TreeleaseError";
  readonly code: ErrorCode;
  readonly hint: string;
  readonly permanent: boolean;
  readonly reason: string | undefined;
  declare readonly resource: Resource | undefined;

  constructor(code: ErrorCode, message: string, options: ErrorOptions) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
    this.permanent = options.permanent ?? PERMANENT_CODES.includes(code);
    this.reason = options.reason;
    // Not enumerable: a resource's `env` holds secrets, and errors get logged.
    Object.defineProperties(this, { resource: { value: options.resource }, [BRAND]: { value: true } });
  }

  toJSON(): { code: ErrorCode; message: string; hint: string; permanent: boolean; reason: string | undefined } {
    return { code: this.code, message: this.message, hint: this.hint, permanent: this.permanent, reason: this.reason };
  }
}

/** Recognises our errors, also those made by another installed copy of this package. */
export function isTreeleaseError(error: unknown, code?: ErrorCode): error is TreeleaseError {
  return error instanceof Error && BRAND in error && (code === undefined || ("code" in error && error.code === code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives any failure a code, so that callers meet one kind of error. */
export function toTreeleaseError(error: unknown): TreeleaseError {
  if (isTreeleaseError(error)) return error;
  const errno = error instanceof Error && "code" in error ? error.code : undefined;
  // Node has no name for a quota's refusal, and calls it an unknown system error.
  const isOverQuota = error instanceof Error && "errno" in error && error.errno === -constants.errno.EDQUOT;
  if (errno === "ENOSPC" || errno === "EDQUOT" || isOverQuota) {
    return new TreeleaseError("resource_exhausted", `The disk is full: ${messageOf(error)}`, {
      hint: "Free some space (treelease sweep), then try again.",
      cause: error,
    });
  }
  return new TreeleaseError("resource_unavailable", messageOf(error), {
    hint: "Try again. If it persists, run treelease doctor.",
    cause: error,
  });
}

/** The error for a call whose AbortSignal fired. */
export function abortedError(signal: AbortSignal): TreeleaseError {
  return new TreeleaseError("resource_unavailable", `The request was aborted: ${messageOf(signal.reason)}`, {
    hint: "Ask again when the result is wanted.",
    reason: "aborted",
    cause: signal.reason,
  });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortedError(signal);
}
