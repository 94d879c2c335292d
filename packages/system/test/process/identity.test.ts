import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { identifyProcess, identifySelf, isProcessIdentity, listProcesses, livenessOf } from "../../src/index.js";
import { start, startShell } from "../children.js";

it("follows one process, and is not fooled by its pid in another life or another boot", async () => {
  const { child, pid, exited } = await startShell("echo up; exec sleep 60");
  const identity = await identifyProcess(pid);
  expect(await livenessOf(identity)).toEqual({ kind: "running", pid });
  expect(await livenessOf({ ...identity, startTime: "1" })).toEqual({ kind: "gone" });
  expect(await livenessOf({ ...identity, bootId: "earlier" })).toEqual({ kind: "gone" });
  child.kill();
  await exited;
  expect(await livenessOf(identity)).toEqual({ kind: "gone" });
  expect((await livenessOf({ ...identity, pidNamespace: "pid:[1]" })).kind).toBe("unknown");
});

it("counts a zombie as gone", async () => {
  const { line } = await startShell("sleep 0.2 & echo $!; exec sleep 60");
  await expect.poll(() => identifyProcess(Number(line)), { timeout: 20_000 }).toBeUndefined();
  expect(process.kill(Number(line), 0)).toBe(true);
});

it.skipIf(process.platform !== "linux")("reads a process whose name looks like its other fields", async () => {
  const program = join(await tempDir(), "a) Z 1 (b");
  await symlink("/bin/bash", program);
  const { pid } = await start(program, ["-c", "echo up; read line"]);
  expect(await listProcesses()).toContainEqual(
    expect.objectContaining({ pid, name: "a) Z 1 (b", parentPid: process.pid, groupId: pid }),
  );
});

it("accepts a stored identity only if it is whole", async () => {
  const self = await identifySelf();
  const stored = [self, null, { ...self, pid: 0 }, { ...self, pid: -1 }, { ...self, bootId: undefined }];
  expect(stored.map(isProcessIdentity)).toEqual([true, false, false, false, false]);
});
