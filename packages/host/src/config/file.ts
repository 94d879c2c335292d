import { open } from "node:fs/promises";
import { type ConfigProblem, formatBytes } from "@treelease/resource-contract";
import { hasErrno } from "@treelease/system";
import { isObject } from "../bindings.js";

const MAX_FILE_BYTES = 4 * 2 ** 20;

export interface ConfigFile {
  path: string;
  /** Without a byte order mark. Empty if it could not be read. */
  text: string;
  /** Absent unless the text is a JSON object. */
  value: Record<string, unknown> | undefined;
  /** Why it could not be read. */
  problem?: ConfigProblem | undefined;
}

/** `undefined` when there is no such file. */
export async function readConfigFile(path: string, maxBytes = MAX_FILE_BYTES): Promise<ConfigFile | undefined> {
  let text: string;
  try {
    const bytes = await readUpTo(path, maxBytes + 1);
    if (bytes.length > maxBytes) {
      return unreadable(path, `it is larger than ${formatBytes(maxBytes)}`, "Check that it is the right file.");
    }
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return undefined;
    if (hasErrno(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) {
      return unreadable(path, "it is not UTF-8 text", "Save it as UTF-8, not as UTF-16 or a legacy encoding.");
    }
    const { code } = error as NodeJS.ErrnoException;
    return unreadable(path, `it cannot be read (${code})`, "Name a file that you may read.");
  }
  try {
    const value: unknown = JSON.parse(text);
    return { path, text, value: isObject(value) ? value : undefined };
  } catch {
    return { path, text, value: undefined };
  }
}

/** It may be a pipe or a device, which has no size to ask for. */
async function readUpTo(path: string, maxBytes: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const bytes = Buffer.allocUnsafe(maxBytes);
    let length = 0;
    for (let read = -1; read !== 0; length += read)
      ({ bytesRead: read } = await file.read(bytes, length, maxBytes - length));
    return bytes.subarray(0, length);
  } finally {
    await file.close();
  }
}

export function unreadable(path: string, message: string, hint: string): ConfigFile {
  return { path, text: "", value: undefined, problem: { path: [], code: "unreadable", message, hint } };
}
