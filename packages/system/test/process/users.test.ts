import { join } from "node:path";
import { canTest, exec, isRunning, tempDir, writeFiles } from "@treelease/fixtures";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { findStrays, findUsers, listProcesses, randomId, stopGroup, stopStrays, vacate } from "../../src/index.js";
import { nodeArgs, start, startShell } from "../children.js";

const IDLE = "echo up; read line";
const bearing = (marker) => ({ ...process.env, TREELEASE_LEASE: marker });
const pidsOf = (entries) => entries.map(({ pid }) => pid).sort();
const hasTools = await canTest("ps and lsof", () => exec("/", "sh", ["-c", "command -v ps && command -v lsof"]));

async function workspace() {
  const root = await tempDir();
  await writeFiles(root, { "w/sub/f": "", "w2/f": "" });
  return join(root, "w");
}

describe.each([
  ["/proc", "linux", process.platform === "linux"],
  ["ps and lsof", "darwin", hasTools],
])("through %s", (_source, platform, canRun) => {
  const real = process.platform;
  beforeEach(() => void Object.defineProperty(process, "platform", { value: platform }));
  afterEach(() => void Object.defineProperty(process, "platform", { value: real }));

  it.skipIf(!canRun)("finds who stands in, holds or names a directory, and not the users of look-alikes", async () => {
    const dir = await workspace();
    const usersOf = (place) => [
      startShell(IDLE, { cwd: place }),
      startShell(`exec 3< "$FILE"; ${IDLE}`, { env: { FILE: join(place, place === dir ? "sub/f" : "f") } }),
      start("sh", ["-c", IDLE, `--root=${place}`]),
    ];
    const users = await Promise.all(usersOf(dir));
    await Promise.all([...usersOf(`${dir}2`), start("sh", ["-c", IDLE, `/backup${dir}`])]);
    expect(pidsOf(await findUsers(dir))).toEqual(pidsOf(users));
  });

  it.skipIf(!canRun)("lists a process with its parent, group and state, and stops its group", async () => {
    const { child, pid } = await startShell(IDLE);
    const entry = async () => (await listProcesses()).find((each) => each.pid === pid);
    expect(await entry()).toMatchObject({ parentPid: process.pid, groupId: pid, isStopped: false });
    child.kill("SIGSTOP");
    await expect.poll(entry, { timeout: 20_000 }).toMatchObject({ isStopped: true });
    expect([await stopGroup(pid), await entry()]).toEqual([true, undefined]);
  });

  it.skipIf(!canRun)("stops every user of a directory only when asked to", async () => {
    const dir = await workspace();
    const [user, twin] = [await startShell(IDLE, { cwd: dir }), await startShell(IDLE, { cwd: `${dir}2` })];
    expect(pidsOf(await vacate(dir, { marker: randomId() }))).toEqual([user.pid]);
    expect(await vacate(dir, { marker: randomId(), everyUserOf: dir })).toEqual([]);
    expect([await isRunning(user.pid), await isRunning(twin.pid)]).toEqual([false, true]);
  });
});

describe.skipIf(process.platform !== "linux")("strays", () => {
  it("are stopped with descendants that left their group and lost the marker, while their twins are spared", async () => {
    const [dir, marker] = [await workspace(), randomId()];
    const stray = await startShell(`env -i setsid sh -c 'trap "" TERM; echo $$; exec sleep 60' & wait`, {
      env: bearing(marker),
    });
    const twins = await Promise.all([
      startShell(IDLE, { env: bearing(`${marker}0`) }),
      startShell(IDLE, { env: { OLD_TREELEASE_LEASE: marker } }),
      startShell(IDLE, { cwd: dir }),
    ]);
    expect(pidsOf(await vacate(dir, { marker, graceMs: 50 }))).toEqual([twins[2].pid]);
    expect([await isRunning(stray.pid), await isRunning(Number(stray.line))]).toEqual([false, false]);
    expect(await Promise.all(pidsOf(twins).map(isRunning))).toEqual([true, true, true]);
  });

  it("include one that a dying stray starts", async () => {
    const marker = randomId();
    const script = "trap 'setsid sleep 60 & echo $!; exit' TERM; echo up; while :; do sleep 0.05; done";
    const { child } = await startShell(script, { env: bearing(marker) });
    const heir = new Promise((resolve) => child.stdout.once("data", resolve));
    expect(await stopStrays({ marker, graceMs: 20_000 })).toEqual([]);
    expect(await isRunning(Number(await heir))).toBe(false);
  });

  it.each([
    ["starting a program", 'exec sh -c "$0" "$0"'],
    ["handing over to an heir", 'sleep 0.01; sh -c "$0" "$0" &'],
  ])("are found at any moment of %s", async (_moment, script) => {
    const marker = randomId();
    const leader = `TREELEASE_LEASE=${marker} sh -c 'echo up; exec sh -c "$0" "$0"' "$0" & read line`;
    await start("sh", ["-c", leader, script]);
    for (let look = 0; look < 50; look++) expect(await findStrays({ marker })).not.toEqual([]);
  });

  it("never include the caller or its ancestors", async () => {
    const marker = randomId();
    const node = [process.execPath, ...nodeArgs(`await system.stopStrays({ marker: "${marker}" })`)];
    expect(await exec("/", "sh", ["-c", '"$@" && echo alive', "sh", ...node], { TREELEASE_LEASE: marker })).toBe(
      "alive",
    );
  });
});
