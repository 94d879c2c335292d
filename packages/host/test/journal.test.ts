import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTest, exec, isRunning, tempDir } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createHost } from "../src/index.js";
import { workKey } from "../src/journal/records.js";
import { closing, DAY_MS, DONE, FAILED, listProvider, ownerOf, setUp, startScript } from "./setup.js";

async function listHost(more = {}) {
  const list = listProvider();
  const stateDir = more.stateDir ?? (await tempDir());
  const clock = { aheadMs: 0 };
  const now = () => Date.now() + clock.aheadMs;
  const host = await closing(createHost({ ...list.options, stateDir, now, background: false, ...more }));
  const reasons = async () =>
    Object.fromEntries((await host.reconcile()).leases.map(({ ref, reason }) => [ref, reason]));
  return { ...list, host, clock, reasons, dir: join(stateDir, "judges/journal") };
}

describe("the run journal", () => {
  it("fails a callback whose process died only once its children are gone", async () => {
    const { options, start } = await setUp();
    const script = startScript(`
      import { spawn } from "node:child_process";
      const host = await treelease.createHost(${JSON.stringify(options)});
      await host.withWorkspace({}, ({ env }) => new Promise(() => {
        console.log(spawn("sleep", ["60"], { env: { ...process.env, ...env } }).pid);
      }));`);
    const pid = Number(await script.line());
    const host = await start();
    expect((await host.reconcile()).leases).toEqual([]);
    await script.kill();
    expect((await host.reconcile()).leases).toEqual([]);
    process.kill(pid, "SIGKILL");
    await vi.waitUntil(async () => !(await isRunning(pid)), 10_000);
    expect((await host.reconcile()).leases).toMatchObject([{ fate: "retained", reason: "failed" }]);
    expect(await host.history()).toMatchObject([{ kind: "callback", execution: "failed", work: "failed" }]);
  });

  it("remembers the outcome of each execution of a work", async () => {
    const { host, reasons } = await listHost();
    for (const id of ["a", "b", "c"]) await host.bind(ownerOf("w", id)).acquire();
    await host.finish(ownerOf("w", "a"), { execution: "handoff" });
    await host.finish(ownerOf("w", "b"), { execution: "cancelled", work: "cancelled" });
    expect(await reasons()).toEqual({ a: "handoff/running", b: "cancelled/running", c: "running/running" });
    expect(await host.history({ workId: "w", limit: 2 })).toHaveLength(2);
    expect(await host.history({ workId: "other" })).toEqual([]);
  });

  it("loses no execution when several hosts begin them at once", async () => {
    const first = await listHost();
    const second = await listHost({ stateDir: first.host.stateDir });
    const ids = Array.from({ length: 16 }, (_, index) => index);
    await Promise.all(ids.map((id) => [first, second][id % 2].host.bind(ownerOf("w", `e${id}`)).acquire()));
    expect((await first.host.history()).filter(({ execution }) => execution === "running")).toHaveLength(16);
  });

  it("never answers from a listing that an owner was started again behind", async () => {
    const { host, provider, owners } = await listHost();
    for (let id = 0; id < 12; id++) await host.bind(ownerOf(`w${id}`, `e${id}`)).acquire();
    const last = owners.at(-1);
    await host.finish(last, DONE);
    const seen = [];
    provider.reconcile = async ({ status }) => {
      for (const owner of [...owners]) await status(owner);
      seen.push((await status(last)).work);
      await host.bind(last).acquire();
      seen.push((await status(last)).work);
      return { leases: [] };
    };
    await host.reconcile();
    expect(seen).toEqual(["completed", "running"]);
  });

  it.each([
    ["damaged", "{"],
    ["newer", '{"formatVersion":99}'],
  ])("takes a %s record for live, leaves it untouched, and reports it", async (_name, text) => {
    const { host, reasons, dir } = await listHost({ maintenance: { historyLimit: 0 } });
    await host.bind(ownerOf("bad", "bad")).acquire();
    await host.bind(ownerOf("good", "good")).acquire();
    const path = join(dir, "works", `${workKey(ownerOf("bad"))}.json`);
    await writeFile(path, text);
    expect(await reasons()).toEqual({ bad: "threw/undefined", good: "running/running" });
    await expect(host.finish(ownerOf("bad", "bad"), DONE)).rejects.toThrow(path);
    expect((await host.doctor()).checks).toContainEqual(expect.objectContaining({ name: "records", state: "damaged" }));
    expect(await readFile(path, "utf8")).toBe(text);
  });

  it("forgets old history past its limit, and nothing that a lease needs", async () => {
    const { host, owners, clock, reasons, dir } = await listHost({ maintenance: { historyLimit: 2 } });
    for (const id of ["leased", "live", "abandoned", "1", "2", "3", "4", "5"]) {
      clock.aheadMs += 1000;
      await host.bind(ownerOf(id, id)).acquire();
      if (id !== "live" && id !== "abandoned") await host.finish(ownerOf(id, id), id === "leased" ? FAILED : DONE);
    }
    owners.length = 2;
    const remembered = async () => (await host.history()).map(({ owner }) => owner.workId);
    clock.aheadMs += 1000;
    await host.reconcile();
    expect(await remembered()).toEqual(["5", "4", "abandoned", "live", "leased"]);
    clock.aheadMs += 8 * DAY_MS;
    expect(await reasons()).toEqual({ leased: "failed/failed", live: "running/running" });
    expect(await remembered()).toEqual(["5", "4", "live", "leased"]);
    expect((await readdir(join(dir, "works"))).filter((name) => name.endsWith(".json"))).toHaveLength(4);
  });

  it("keeps the works of a provider that this host does not have", async () => {
    const { host, reasons } = await listHost();
    await host.bind(ownerOf()).acquire();
    await host.finish(ownerOf(), { execution: "completed" });
    const now = () => Date.now() + 30 * DAY_MS;
    await (await closing(createHost({ stateDir: host.stateDir, maintenance: { historyLimit: 0 }, now }))).reconcile();
    expect(await reasons()).toEqual({ e: "completed/running" });
  });
});

async function mountSmallDisk() {
  const dir = join(await tempDir(), "disk");
  await mkdir(dir);
  await exec("/", "mount", ["-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", dir]);
  return { dir, unmount: () => exec("/", "umount", ["--lazy", dir]) };
}

describe.skipIf(!(await canTest("A mounted tmpfs", async () => (await mountSmallDisk()).unmount())))(
  "a full disk",
  () => {
    it("still lets an owner finish and its workspace go", async () => {
      const disk = await mountSmallDisk();
      onTestFinished(async () => void (await disk.unmount()));
      const host = await (await setUp({ diskFullPercent: 100 })).start({ stateDir: disk.dir });
      const { ref, dir } = await host.acquire();
      await expect(writeFile(join(disk.dir, "filler"), Buffer.alloc(8 * 2 ** 20))).rejects.toMatchObject({
        code: "ENOSPC",
      });
      expect(await host.finishLease(ref)).toMatchObject([{ fate: "removed" }]);
      expect(existsSync(dir)).toBe(false);
    });
  },
);
