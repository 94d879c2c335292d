import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { type ConfigFile, readConfigFile, unreadable } from "./file.js";

export const REPOSITORY_FILE = "treelease.json";
/** Every command reads it, trusted or not. */
const MAX_FILE_BYTES = 256 * 1024;

/** A link could lead to any file of the user's, and a pipe could keep us waiting, so only a plain file is read. */
export async function readRepositoryFile(checkout: string): Promise<ConfigFile | undefined> {
  const path = join(checkout, REPOSITORY_FILE);
  const stats = await lstat(path).catch(() => undefined);
  if (!stats) return undefined;
  return stats.isFile()
    ? readConfigFile(path, MAX_FILE_BYTES)
    : unreadable(path, "it is not a plain file", "Replace it with one.");
}
