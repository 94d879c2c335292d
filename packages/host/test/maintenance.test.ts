import { existsSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createFolderProvider, FOLDER_OBSTRUCTION, tempDir } from "@treelease/fixtures";
import { describe, expect, it, vi } from "vitest";
import { createHost } from "../src/index.js";
import { closing, DAY_MS, DONE, FAILED, listProvider, ownerOf, setUp, startScript, writeJson } from "./setup.js";

const resourcesOf = async (host) => (await host.doctor()).checks.find(({ name }) => name === "resources");

describe("maintenance", () => {
  it("reconciles in one of two hosts, and in the other once that has closed", async () => {
    const stateDir = await tempDir();
    const start = async () => {
      const { options, requests } = listProvider();
      return {
        requests,
        host: await closing(createHost({ ...options, stateDir, maintenance: { reconcileSeconds: 0.02 } })),
      };
    };
    const leader = await start();
    await vi.waitUntil(() => leader.requests.length > 0, 10_000);
    const follower = await start();
    const passes = leader.requests.length;
    await vi.waitUntil(() => leader.requests.length > passes + 5, 10_000);
    expect(follower.requests).toEqual([]);
    await leader.host.close();
    await vi.waitUntil(() => follower.requests.length > 0, 10_000);
    expect(follower.requests[0].background).toBe(true);
  });

  it("neither keeps its program alive nor hooks its signals", async () => {
    const script = startScript(`
      const emit = process.emit;
      const host = await treelease.createHost({ stateDir: ${JSON.stringify(await tempDir())}, maintenance: { reconcileSeconds: 0.01, sweepSeconds: 0.01 } });
      const timer = setInterval(() => {}, 1000);
      await new Promise((resolve) => host.on("swept", resolve));
      clearInterval(timer);
      console.log(process.listenerCount("SIGINT"), process.emit === emit);`);
    expect(await script.line()).toBe("0 true");
    expect(await script.exited).toEqual([0, null]);
  });

  it("expires workspaces as a daemon until it is told to stop", async () => {
    const { start, clock } = await setUp();
    const host = await start();
    const [expired, live] = [await host.acquire(), await host.acquire()];
    await host.finishLease(expired.ref, { outcome: "failed" });
    clock.aheadMs = 2 * DAY_MS;
    const stop = new AbortController();
    const daemon = host.daemon({ signal: stop.signal, reconcileSeconds: 0.02 });
    await vi.waitUntil(() => !existsSync(expired.dir), 30_000);
    stop.abort();
    await daemon;
    expect(existsSync(live.dir)).toBe(true);
    expect((await readdir(join(host.stateDir, "judges/journal"))).join()).not.toContain("leader");
    await expect(host.daemon({ sweepSeconds: 0 })).rejects.toMatchObject({ code: "resource_invalid" });
  });

  it("shares one schedule among short-lived hosts, with the first sweep an interval away", async () => {
    const stateDir = await tempDir();
    const startedAt = Date.now();
    const calls = [];
    async function maintainAfter(seconds) {
      const { provider, options } = listProvider();
      provider.reconcile = async () => calls.push(`reconcile ${seconds}`) && { leases: [] };
      provider.sweep = async () => calls.push(`sweep ${seconds}`) && { removed: [], kept: [] };
      const host = await createHost({ ...options, stateDir, background: false, now: () => startedAt + seconds * 1000 });
      await host.maintain();
      await host.close();
    }
    for (const seconds of [0, 1, 6, 21_601, 21_602, -3600]) await maintainAfter(seconds);
    expect(calls).toEqual(["reconcile 0", "reconcile 6", "reconcile 21601", "sweep 21601", "reconcile -3600"]);
  });
});

describe("doctor", () => {
  it("shows retained leases with their expiry, and the last sweep of any process", async () => {
    const { start } = await setUp();
    const host = await start();
    expect(await resourcesOf(host)).toMatchObject({
      level: "ok",
      state: "ok",
      detail: expect.stringMatching(/no sweep yet/),
    });
    const [clean, dirty] = [await host.acquire({ mode: "work" }), await host.acquire({ mode: "work" })];
    await writeFile(join(dirty.dir, "f"), "edit");
    const [{ until }] = await host.finish(dirty.owner, FAILED);
    await host.finish(clean.owner, FAILED);
    expect((await host.sweep({ dryRun: true })).removed).toHaveLength(1);
    expect((await resourcesOf(host)).detail).toContain("no sweep yet");
    await host.sweep();
    const check = await resourcesOf(await start());
    expect(check).toMatchObject({
      level: "info",
      state: "retained",
      detail: expect.stringContaining("removed 1 and kept 1"),
    });
    expect(check.items).toEqual([
      expect.stringMatching(`^retained work ${dirty.ref} failed until ${until}`),
      `kept work ${dirty.ref} finished: uncommitted`,
      `swept work ${clean.ref} finished`,
    ]);
  });

  it("names each state of the passes, and clears it when the cause is gone", async () => {
    const stateDir = await tempDir();
    const provider = createFolderProvider({ stateDir: join(stateDir, "resources/folder") });
    const bindings = { default: { resource: { provider: "folder" } } };
    const host = await closing(createHost({ stateDir, providers: { folder: provider }, bindings, background: false }));
    const stateAfter = async (pass) => {
      await pass;
      const { level, state } = await resourcesOf(host);
      return `${level} ${state}`;
    };
    const { dir } = await host.bind(ownerOf()).acquire();
    await writeFile(join(dir, FOLDER_OBSTRUCTION), "");
    await host.finish(ownerOf(), DONE);
    expect(await stateAfter(host.reconcile())).toBe("warn cleanup_failed");
    await rm(join(dir, FOLDER_OBSTRUCTION));
    vi.spyOn(provider, "reconcile").mockRejectedValueOnce(new Error("down"));
    expect(await stateAfter(host.reconcile())).toBe("warn reconcile_failed");
    expect(await stateAfter(host.reconcile())).toBe("ok ok");
    provider.sweep = () => Promise.reject(new Error("down"));
    expect(await stateAfter(host.sweep())).toBe("warn sweep_failed");
    provider.sweep = async () => ({ removed: [], kept: [{ ref: "r", mode: "m", reason: "orphan", why: "unpushed" }] });
    expect(await stateAfter(host.sweep())).toBe("info spare_kept");
  });

  it("reports the machine, and a pool that is not there without hiding the rest", async () => {
    const { start, root } = await setUp();
    const { ok, checks } = await (await start({ pool: { path: join(root, "absent") } })).doctor();
    const byName = Object.fromEntries(checks.map((check) => [check.name, check]));
    expect(ok).toBe(false);
    expect(byName).toMatchObject({
      git: { level: "ok" },
      reference: { level: "ok" },
      pool: { level: "warn", state: "no_pool" },
    });
  });
});

describe("start-up", () => {
  async function loadedBy(options, call) {
    const script = startScript(`
      const { Session } = await import("node:inspector");
      const host = await treelease.openHost(${JSON.stringify(options)});
      await ${call};
      await host.close();
      const [session, urls] = [new Session(), []];
      session.connect();
      session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
      session.post("Debugger.enable");
      console.log(urls.join(" "));`);
    return script.line();
  }
  const HEAVY =
    /\/(zod|proper-lockfile|jsonc-parser|vscode-jsonrpc|executor|reference-source|managed-worktree|hygiene-review)\/\S*/;

  it("loads no schema library and no unused service without a config, or for one that it has seen", async () => {
    const { checkout, stateDir, root, options } = await setUp();
    const cycle = "host.finishLease((await host.acquire()).ref).then(host.maintain).then(() => host.list())";
    expect(HEAVY.exec(await loadedBy({ cwd: checkout, stateDir }, cycle))?.[0]).toBeUndefined();
    const configFile = await writeJson(join(root, "config.json"), { stateDir, bindings: options.bindings });
    expect(await loadedBy({ configFile }, "host.list()")).toContain("/zod/");
    expect(HEAVY.exec(await loadedBy({ configFile }, "host.list()"))?.[0]).toBeUndefined();
  });
});
