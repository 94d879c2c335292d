import { constants } from "node:os";

export function hasErrno(error: unknown, ...codes: string[]): boolean {
  if (!(error instanceof Error && "code" in error)) return false;
  // Node has no name for a quota's refusal, and calls it an unknown system error.
  const found = "errno" in error && error.errno === -constants.errno.EDQUOT ? "EDQUOT" : error.code;
  return codes.some((code) => code === found);
}

/** The result of a file operation, or `undefined` when the path is not there. Any other failure is thrown. */
export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}
