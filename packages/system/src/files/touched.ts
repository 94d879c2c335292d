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
 * attributes, or a folder's entries. No program can set a change time back. A folder comes before what it holds.
 */
export function findTouched(dir: string, stamp: string): Promise<Buffer[]> {
  return findPaths(dir, ["-cnewer", stamp]);
}

/** Every file of a tree that has a hard link, in it or outside. */
export function findLinked(dir: string): Promise<Buffer[]> {
  return findPaths(dir, ["-type", "f", "-links", "+1"]);
}

async function findPaths(dir: string, tests: string[]): Promise<Buffer[]> {
  const found = await find(dir, [...tests, "-print0"]);
  return startsOf(found).map((start) => found.subarray(start, found.indexOf(0, start)));
}

/** Whether `findTouched` would find anything. It stops at the first. */
export async function isTouched(dir: string, stamp: string): Promise<boolean> {
  return (await find(dir, ["-cnewer", stamp, "-print", "-quit"])).length > 0;
}

/** Every folder of a tree, itself included, as C strings in one buffer, with the place at which each starts. */
export async function findFolders(dir: string): Promise<{ paths: Buffer; starts: number[] }> {
  const paths = await find(dir, ["-type", "d", "-print0"]);
  return { paths, starts: startsOf(paths) };
}

function startsOf(paths: Buffer): number[] {
  const starts: number[] = [];
  for (let start = 0, end = paths.indexOf(0); end >= 0; start = end + 1, end = paths.indexOf(0, start))
    starts.push(start);
  return starts;
}

// `find` walks several times faster than the thread pool can, and leaves that pool to the embedding program.
async function find(dir: string, expression: string[]): Promise<Buffer> {
  const { exitCode, stdout, stderr } = await runProcess("find", [dir, ...expression], { cwd: "/", env: baselineEnv() });
  if (exitCode === 0) return stdout;
  throw new TreeleaseError("resource_unavailable", `Could not walk ${dir}: ${stderr.split("\n")[0]}`, {
    hint: "Make every folder in it readable.",
  });
}
