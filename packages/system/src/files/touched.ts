import { chmod, rm, stat, writeFile } from "node:fs/promises";
import { baselineEnv, TreeleaseError } from "@treelease/resource-contract";
import { sleep } from "../concurrency.js";
import { runProcess } from "../process/run.js";

const MAX_TICK_WAITS = 25;

/**
 * Writes a file that marks this moment for `findTouched`, and waits until the file system's clock has moved past it.
 * Where that clock is too coarse to tell before from after, no stamp is left and the answer is false.
 */
export async function writeStamp(path: string, content = ""): Promise<boolean> {
  await writeFile(path, content, { mode: 0o600 });
  for (let waits = 0; waits < MAX_TICK_WAITS; waits++) {
    const { mtimeNs } = await stat(path, { bigint: true });
    await chmod(path, 0o600);
    if ((await stat(path, { bigint: true })).ctimeNs > mtimeNs) return true;
    await sleep(1);
  }
  await rm(path);
  return false;
}

/**
 * Every path in a tree, itself included, whose inode changed after a stamp: its content, mode, owner, links or
 * attributes, or a folder's entries. No program can set a change time back. Folders named in `skip` are not entered.
 */
export async function findTouched(dir: string, stamp: string, skip: readonly string[] = []): Promise<Buffer[]> {
  const touched = ["-cnewer", stamp, "-print0"];
  const pruned = skip.flatMap((name) => ["-name", name, "-prune", "(", ...touched, "-o", "-true", ")", "-o"]);
  const { exitCode, stdout, stderr } = await runProcess("find", [dir, ...pruned, ...touched], {
    cwd: "/",
    env: baselineEnv(),
  });
  if (exitCode !== 0) {
    throw new TreeleaseError("resource_unavailable", `Could not walk ${dir}: ${stderr.split("\n")[0]}`, {
      hint: "Make every folder in it readable.",
    });
  }
  const paths: Buffer[] = [];
  for (let start = 0, end = stdout.indexOf(0); end >= 0; start = end + 1, end = stdout.indexOf(0, start)) {
    paths.push(stdout.subarray(start, end));
  }
  return paths;
}
