import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTest, exec, git, tempDir } from "@treelease/fixtures";
import { stopGroup, unlessMissing } from "@treelease/system";
import { expect, onTestFinished } from "vitest";
import { ownerOf } from "../harness.js";

export const canMount = () =>
  canTest("mounting", async () => exec("/", "sh", ["-ec", 'mount -t tmpfs tmpfs "$0"; umount "$0"', await tempDir()]));

/** Mounts until the test ends, or until the returned function is called. */
export async function mount(args, dir) {
  await exec("/", "mount", [...args, dir]);
  let isMounted = true;
  const unmount = async () => {
    if (isMounted) await exec("/", "umount", [dir]);
    isMounted = false;
  };
  onTestFinished(unmount);
  return unmount;
}

/** A workspace with its owner, who is named `name`. */
export async function lease(world, mode, name = "w1", rest = {}) {
  const owner = ownerOf(name, `${name}-e`);
  return { ...(await world.acquire(mode, { owner, ...rest })), owner };
}

export async function restore(world, id, name = `restored-${id}`) {
  const owner = ownerOf(name, `${name}-e`);
  world.setStatus(owner, "running", "running", false);
  return { ...(await world.provider.rescues.restore(id, { owner, judge: world.judge })), owner };
}

export const rescuesIn = async (world) => (await world.provider.rescues.list()).rescues;
export const read = (...path) => readFile(join(...path), "utf8");
export const namesIn = async (...path) => (await unlessMissing(readdir(join(...path)))) ?? [];
export const recordOf = (world, { ref }) => join(world.stateDir, "leases", `${ref}.json`);

export async function editRecord(world, workspace, changes) {
  const path = recordOf(world, workspace);
  await writeFile(path, JSON.stringify({ ...JSON.parse(await read(path)), ...changes }));
}

/** Starts a shell script in a session of its own, until the test ends, and returns once it runs. */
export async function start(cwd, script = "exec sleep 300", env = {}) {
  const child = spawn("sh", ["-c", `echo; ${script}`], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const pid = Number(child.pid);
  const stop = async () => void (child.exitCode === null && child.signalCode === null && (await stopGroup(pid)));
  onTestFinished(stop);
  await once(child.stdout, "data");
  return { pid, stop };
}

/** No lease, directory, registration or port is left. */
export async function expectNothingLeft(world) {
  expect(await world.provider.list()).toEqual({ leases: [], damaged: [] });
  for (const folder of ["workspaces", "ports"]) expect(await namesIn(world.stateDir, folder)).toEqual([]);
  expect((await git(world.checkout, "worktree", "list")).split("\n")).toHaveLength(1);
}
