import { isRunning } from "@treelease/fixtures";
import { expect, it, onTestFinished, vi } from "vitest";
import { listProcesses, stopGroup, stopProcesses } from "../../src/index.js";
import { startShell } from "../children.js";

it("kills a group that ignores SIGTERM, and no other", async () => {
  const script = "trap '' TERM; sleep 60 & echo $!; wait";
  const [ours, twin] = [await startShell(script), await startShell(script)];
  expect(await stopGroup(ours.pid, { graceMs: 50 })).toBe(true);
  expect(await Promise.all([ours.pid, Number(ours.line), Number(twin.line)].map(isRunning))).toEqual([
    false,
    false,
    true,
  ]);
  expect(await stopGroup(ours.pid)).toBe(true);
});

it("gives even a suspended process its chance to end cleanly", async () => {
  const { child, pid, exited } = await startShell("trap 'exit 5' TERM; echo up; while :; do sleep 0.05; done");
  child.kill("SIGSTOP");
  await stopGroup(pid, { graceMs: 60_000 });
  expect(await exited).toEqual([5, null]);
});

it.each([0, 1, -5, Number.NaN])("refuses %d as a group", async (groupId) => {
  // Were the guard ever lost, a real signal would reach every process.
  const kill = vi.spyOn(process, "kill").mockReturnValue(true);
  onTestFinished(() => kill.mockRestore());
  await expect(stopGroup(groupId)).rejects.toThrow(RangeError);
});

it("does not signal a pid that has passed to another process since the scan", async () => {
  const { pid } = await startShell("echo up; exec sleep 60");
  const entry = (await listProcesses()).find((each) => each.pid === pid);
  const scans = [[{ ...entry, startTime: "1" }]];
  expect(await stopProcesses(async () => scans.pop() ?? [])).toEqual([]);
  expect(await isRunning(pid)).toBe(true);
});
