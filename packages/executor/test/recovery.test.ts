import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { isRunning, writeFiles } from "@treelease/fixtures";
import { identifyProcess, pathExists } from "@treelease/system";
import { expect, it, onTestFinished } from "vitest";
import { createRig, logOf, owner, sh, until, untilGone } from "./rig.js";

const WAITS = sh(
  "echo ran >> $ROOT/runs; echo $$ > $ROOT/pid; until [ -e $ROOT/go ]; do sleep 0.02; done; echo late; exit 7",
);

/** A rig whose run was started by a host that has since been killed, with its whole process group. */
async function orphaned(command, request = {}, configOf = (_root) => ({})) {
  const rig = await createRig();
  const host = spawn(process.execPath, rig.hostArgs(command, request, configOf(rig.root)), {
    detached: true,
    stdio: "ignore",
  });
  const pid = await rig.pidIn("pid");
  process.kill(-host.pid, "SIGKILL");
  await once(host, "exit");
  const record = async () => JSON.parse(await readFile(await rig.recordPath(), "utf8"));
  async function killSupervisor() {
    const { supervisor } = await until(async () => (await record()).command && record());
    process.kill(supervisor.pid, "SIGKILL");
    await untilGone(supervisor.pid);
  }
  return { ...rig, pid, record, killSupervisor, release: () => writeFiles(rig.root, { go: "" }) };
}

it("adopts a run whose host was killed, with its real exit status and its whole log", async () => {
  const { executor, run, read, pid, release } = await orphaned(WAITS);
  await until(async () => (await executor.observe(owner)).execution === "running");
  expect(await executor.list()).toMatchObject([{ owner, excluded: false, pid }]);
  expect(await executor.forget(owner)).toBe(false);
  const waiting = [executor.adopt(owner), run(WAITS)];
  await release();
  const [adopted, joined] = await Promise.all(waiting);
  expect(adopted).toMatchObject({ outcome: "failed", exitCode: 7, excluded: true, workspace: { kind: "folder" } });
  expect([joined, await read("runs"), await logOf(adopted)]).toEqual([
    adopted,
    "ran\n",
    expect.stringContaining("late"),
  ]);
  expect(await executor.forget(owner)).toBe(true);
  expect([await executor.adopt(owner), await pathExists(adopted.logPath)]).toEqual([undefined, false]);
});

it("enforces the deadline with nobody watching", async () => {
  const { executor, pid } = await orphaned(WAITS, { timeoutSeconds: 3 });
  await untilGone(pid);
  expect((await executor.adopt(owner)).code).toBe("timeout");
});

it("lets another process stop waiting, or cancel the run", async () => {
  const { executor, pid } = await orphaned(WAITS);
  await expect(executor.adopt(owner, { signal: AbortSignal.timeout(30) })).rejects.toMatchObject({ reason: "aborted" });
  expect(await isRunning(pid)).toBe(true);
  expect(await executor.cancel(owner)).toMatchObject({ outcome: "cancelled", signal: "SIGTERM", excluded: true });
  expect(await isRunning(pid)).toBe(false);
});

it("cancels a run that is still acquiring, without its signal", async () => {
  const { executor, run, brokerWith, root, pidIn } = await createRig();
  const running = run(["true"], { broker: brokerWith({ setup: `echo $$ > '${root}/pid'; exec sleep 60` }) });
  const pid = await pidIn("pid");
  expect([(await executor.cancel(owner)).code, (await running).code]).toEqual(["cancelled", "cancelled"]);
  expect(await isRunning(pid)).toBe(false);
});

it("fails a run whose host was killed before the command started, and never starts it", async () => {
  const setup = (root) => ({ setup: `echo $$ > '${root}/pid'; exec sleep 60` });
  const { run, read, pid } = await orphaned(WAITS, {}, setup);
  process.kill(pid);
  expect(await run(WAITS)).toMatchObject({ outcome: "failed", code: "interrupted", excluded: true });
  expect(await read("runs")).toBe("");
});

it("lets a command outlive its supervisor too, and then admits that its status is lost", async () => {
  const { executor, killSupervisor, release, pid } = await orphaned(WAITS);
  await killSupervisor();
  expect([(await executor.observe(owner)).execution, await isRunning(pid)]).toEqual(["running", true]);
  await release();
  expect(await executor.adopt(owner)).toMatchObject({ outcome: "failed", code: "lost", exitCode: null });
});

it("cancels a command that has no supervisor left", async () => {
  const { executor, killSupervisor, pid } = await orphaned(WAITS);
  await killSupervisor();
  expect(await executor.cancel(owner)).toMatchObject({ outcome: "cancelled", excluded: true });
  expect(await isRunning(pid)).toBe(false);
});

it("neither signals nor calls gone a group that it can no longer prove is its own", async () => {
  const { executor, killSupervisor, pid, pidIn } = await orphaned(
    sh("env -i sleep 60 & echo $! > $ROOT/child; echo $$ > $ROOT/pid; wait"),
  );
  await killSupervisor();
  process.kill(pid);
  expect(await executor.adopt(owner)).toMatchObject({ code: "lost", excluded: false });
  process.kill(await pidIn("child"));
  await until(async () => (await executor.observe(owner)).excluded);
});

it("spares strangers that have a run's pids after a reboot", async () => {
  const { executor, run, recordPath } = await createRig();
  await run(["true"]);
  const stranger = spawn("sleep", ["60"], { detached: true });
  onTestFinished(() => void stranger.kill());
  const earlier = { ...(await identifyProcess(stranger.pid)), bootId: "an earlier boot" };
  const record = JSON.parse(await readFile(await recordPath(), "utf8"));
  const stale = { ...record, result: undefined, supervisor: earlier, command: { ...earlier, leadsGroup: true } };
  await writeFile(await recordPath(), JSON.stringify(stale));
  expect(await executor.cancel(owner)).toMatchObject({ code: "lost", excluded: true });
  expect(await isRunning(stranger.pid)).toBe(true);
});

it.each([
  ['{"formatVersion":1', "record_damaged"],
  ['{"formatVersion":2}', "record_newer"],
])("does not take the record %s for no run", async (text, reason) => {
  const { executor, run, recordPath } = await createRig();
  await run(["true"]);
  await writeFile(await recordPath(), text);
  for (const call of [() => executor.observe(owner), () => run(["true"]), () => executor.forget(owner)]) {
    await expect(call()).rejects.toMatchObject({ reason });
  }
  expect(await readFile(await recordPath(), "utf8")).toBe(text);
});
