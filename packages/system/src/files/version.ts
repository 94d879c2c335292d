import { stat } from "node:fs/promises";
import { unlessMissing } from "../errno.js";

const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/**
 * Names the present state of a file, of a folder's list of names, or of a missing one: any later change gives another
 * name. It is `undefined` just after a change, when the next may come within the same tick of the file system's clock.
 */
export async function versionOf(path: string): Promise<string | undefined> {
  const now = Date.now();
  const stats = await unlessMissing(stat(path, { bigint: true }));
  if (!stats) return "missing";
  const tickMs = stats.ctimeNs % 1_000_000n === 0n ? COARSE_TICK_MS : FINE_TICK_MS;
  return now - Number(stats.ctimeMs) > tickMs ? `${stats.dev} ${stats.ino} ${stats.ctimeNs}` : undefined;
}
