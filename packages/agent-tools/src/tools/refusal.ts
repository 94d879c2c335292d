import { type ErrorCode, isTreeleaseError, toTreeleaseError } from "@treelease/resource-contract";

interface Explanation {
  code: ErrorCode;
  message: string;
  hint: string;
}

const NO_ROOM = {
  message: "The host has no room for this now.",
  hint: "Release the worktrees that you no longer need and try again, or ask the user to run treelease review list.",
};
const BUSY = { message: "The host is busy with this source or worktree.", hint: "Try again shortly." };
const INTERNAL = {
  message: "The host failed to do this.",
  hint: "Try once more. If it fails again, ask the user to run treelease doctor.",
};

/** These errors give the host's own figures, paths and processes, which may be other principals'. */
const REWORDED: Record<string, Omit<Explanation, "code">> = {
  pool_full: NO_ROOM,
  no_free_group: NO_ROOM,
  lock_timeout: BUSY,
  record_damaged: INTERNAL,
  record_newer: INTERNAL,
};

export function toRefusal(cause: unknown): Explanation & { permanent: boolean } {
  const error = toTreeleaseError(cause);
  const unforeseen = error.code === "resource_exhausted" ? NO_ROOM : INTERNAL;
  const isRaw = !isTreeleaseError(cause) || (error.reason === undefined && isSystemError(error.cause));
  return { ...(isRaw ? { code: error.code, ...unforeseen } : explain(error)), permanent: error.permanent };
}

export function explain({ code, message, hint, reason }: Explanation & { reason?: string | undefined }): Explanation {
  return { code, message, hint, ...REWORDED[reason ?? ""] };
}

function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error && "path" in error;
}
