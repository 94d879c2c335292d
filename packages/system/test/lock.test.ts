import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { exec, tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { acquireLock, sleep, tryLock, withLock } from "../src/index.js";
import { nodeArgs, start } from "./children.js";

const lockPath = async () => join(await tempDir(), "locks/a");
const holder = (path, then = "") =>
  start(
    process.execPath,
    nodeArgs(`globalThis.held = await system.acquireLock(${JSON.stringify(path)}); ${then}
      console.log("held"); setInterval(() => {}, 1000);`),
  );

it("lets one in at a time, across processes and within each, and leaves no file", async () => {
  const dir = await tempDir();
  await writeFile(join(dir, "count"), "0");
  const script = `import fs from "node:fs/promises";
    const add = () => system.withLock("lock", {}, async () => fs.writeFile("count", String(+(await fs.readFile("count", "utf8")) + 1)));
    await Promise.all([1, 2, 3].map(async () => { for (let n = 0; n < 25; n++) await add(); }));`;
  await Promise.all([1, 2, 3, 4].map(() => exec(dir, process.execPath, nodeArgs(script))));
  expect([await readFile(join(dir, "count"), "utf8"), await readdir(dir)]).toEqual(["300", ["count"]]);
});

it("stays with a paused holder, whom a waiter names, and is free once the holder is killed", async () => {
  const path = await lockPath();
  const { child, pid, exited } = await holder(path);
  child.kill("SIGSTOP");
  await expect(acquireLock(path, { timeoutMs: 100, what: "the lease" })).rejects.toMatchObject({
    reason: "lock_timeout",
    message: `Waited 0.1 s for the lease: process ${pid} holds it.`,
  });
  const waiting = acquireLock(path);
  child.kill("SIGKILL");
  await exited;
  await (await waiting).release();
});

it("is not kept by a child that outlives a killed holder", async () => {
  const path = await lockPath();
  const { child, pid, exited } = await holder(path, `(await import("node:child_process")).spawn("sleep", ["60"]);`);
  child.kill("SIGKILL");
  await exited;
  const held = await tryLock(path);
  process.kill(-pid, "SIGKILL");
  expect(held).toBeDefined();
  await held.release();
});

it("is waited for beyond the timeout while it keeps changing hands", async () => {
  const path = await lockPath();
  const turn = () => withLock(path, { timeoutMs: 1000 }, () => sleep(100).then(() => "done"));
  expect(await Promise.all(Array.from({ length: 15 }, turn))).toEqual(Array(15).fill("done"));
});

it("admits shared holders together, and an exclusive one only after the last", async () => {
  const path = await lockPath();
  const [first, second] = [await tryLock(path, { shared: true }), await tryLock(path, { shared: true })];
  await first.release();
  expect(await tryLock(path)).toBeUndefined();
  await second.release();
  await withLock(path, {}, async () => expect(await tryLock(path, { shared: true })).toBeUndefined());
});

it("is released when its user throws, and a second release frees nobody else's", async () => {
  const path = await lockPath();
  let stale;
  const use = async (held) => {
    stale = held;
    throw new Error("failed");
  };
  await expect(withLock(path, {}, use)).rejects.toThrow("failed");
  await withLock(path, { timeoutMs: 0 }, async () => {
    await stale.release();
    expect(await tryLock(path)).toBeUndefined();
  });
});

it("lets many wait without starving file operations, until they are aborted", async () => {
  const path = await lockPath();
  await withLock(path, {}, async () => {
    const controller = new AbortController();
    const waiters = Promise.allSettled(
      Array.from({ length: 16 }, () => acquireLock(path, { signal: controller.signal })),
    );
    expect(await readFile(path, "utf8")).toBe(`${process.pid}\n`);
    controller.abort();
    expect(new Set((await waiters).map(({ reason }) => reason.reason))).toEqual(new Set(["aborted"]));
  });
});
