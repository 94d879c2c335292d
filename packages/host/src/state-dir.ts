import { chmod, readdir, stat } from "node:fs/promises";
import { messageOf, TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";
import { realPathOf } from "./paths.js";

export interface StateDir {
  /** The real path, by which processes and mounts are matched to workspaces. */
  path: string;
  exists: boolean;
  /** Why it must not be used. */
  refusal: TreeleaseError | undefined;
}

const OUR_ENTRY = /^(resources|judges|runs|trust|checked|reference|worktrees|review|exports|pool|lost\+found)$/;
const HINT = "Give stateDir (--state-dir) a folder of your own, or one that does not exist yet.";

/** Looks at the state directory, and makes nothing: `pool init` runs as root, and must leave no folder of root's. */
export async function locateStateDir(given: string): Promise<StateDir> {
  const unusable = (why: string): TreeleaseError =>
    new TreeleaseError("resource_invalid", `The state directory ${given} ${why}`, { hint: HINT, reason: "state_dir" });
  try {
    const path = await realPathOf(given);
    const stats = await unlessMissing(stat(path));
    if (!stats) return { path, exists: false, refusal: undefined };
    if (!stats.isDirectory()) return { path, exists: true, refusal: unusable("is not a folder.") };
    // Its records name commands to run and folders to delete.
    const isOurs = stats.uid === (process.geteuid?.() ?? stats.uid);
    return { path, exists: true, refusal: isOurs ? undefined : unusable("belongs to another user.") };
  } catch (error) {
    throw unusable(`cannot be reached: ${messageOf(error)}`);
  }
}

/** Closes the folder to other users, unless it holds other things too: then its mode is not ours to change. */
export async function makeStateDirPrivate({ path, exists, refusal }: StateDir): Promise<void> {
  if (!exists || refusal || ((await stat(path)).mode & 0o077) === 0) return;
  if ((await readdir(path)).every((name) => OUR_ENTRY.test(name))) await chmod(path, 0o700);
}
