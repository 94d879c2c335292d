import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { baselineEnv, TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "../errno.js";
import { type RunResult, runProcess } from "../process/run.js";
import { mountsInside } from "./mounts.js";
import { isInside, pathExists } from "./paths.js";

/**
 * Deletes a tree that lies strictly below `within`. It follows no link, refuses a tree that holds a mount point,
 * and gets past read-only folders. A tree that is already gone is no error.
 */
export async function removeTree(path: string, { within }: { within: string }): Promise<void> {
  const [parent, root] = await Promise.all([unlessMissing(realpath(dirname(path))), unlessMissing(realpath(within))]);
  if (parent === undefined) return;
  const target = join(parent, basename(path));
  if (root === undefined || target === root || !isInside(target, root)) {
    throw new TreeleaseError("resource_invalid", `Refusing to delete ${path}: it is not inside ${within}.`, {
      hint: "Check for a link in its path, and delete it yourself if it should go.",
    });
  }
  if (!(await pathExists(target))) return;
  await assertNoMountInside(target);

  // `rm` walks by descriptor, so neither a link swapped in on the way nor any depth of nesting misleads it,
  // and a hundred thousand unlinks stay out of the embedding program's thread pool.
  if ((await tool("rm", ["-rf", "--", target])).exitCode === 0) return;
  // Folders only: a file's mode may be shared, through a hard link, with a file outside.
  await tool("find", [target, "-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"]);
  const { exitCode, stderr } = await tool("rm", ["-rf", "--", target]);
  if (exitCode === 0 || !(await pathExists(target))) return;
  throw new TreeleaseError("resource_unavailable", `Could not delete ${path}: ${stderr.split("\n")[0]}`, {
    hint: "Fix the ownership or the flags of that file. Cleanup is tried again.",
  });
}

export async function assertNoMountInside(dir: string): Promise<void> {
  const [mountPoint] = await mountsInside(dir);
  if (mountPoint === undefined) return;
  throw new TreeleaseError("resource_unavailable", `Something is mounted at ${mountPoint}.`, {
    hint: "Unmount it. Nothing is deleted through a mount point.",
    reason: "mounted",
  });
}

function tool(program: string, args: string[]): Promise<RunResult> {
  return runProcess(program, args, { cwd: "/", env: { ...baselineEnv(), LC_ALL: "C" } });
}
