import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdir, readFile, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createRepository, git, tempDir } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createHost, withWorkspace } from "../src/index.js";
import { byPrefix } from "../src/prefix.js";
import { closing, DAY_MS, DONE, FAILED, listProvider, ownerOf, setUp } from "./setup.js";

describe("bind and finish", () => {
  it("keeps an owner live across a restart until it is finished", async () => {
    const { start, clock } = await setUp();
    const workspace = await (await start()).bind(ownerOf()).acquire({ mode: "fresh" });
    clock.aheadMs = 30 * DAY_MS;
    const host = await start();
    expect(await host.reconcile()).toEqual({ leases: [], failures: [] });
    expect((await host.bind(ownerOf()).lookup(workspace.ref)).dir).toBe(workspace.dir);
    expect(await host.finish(ownerOf(), DONE)).toMatchObject([{ ref: workspace.ref, fate: "removed" }]);
    expect(existsSync(workspace.dir)).toBe(false);
    expect(await host.finish(ownerOf(), DONE)).toEqual([]);
  });

  it("does not end a work while another of its executions is live", async () => {
    const host = await (await setUp()).start();
    const { dir } = await host.bind(ownerOf("w", "first")).acquire({ mode: "work" });
    await host.bind(ownerOf("w", "second")).acquire({ mode: "work" });
    const [fate] = await host.finish(ownerOf("w", "first"), DONE);
    expect(fate).toMatchObject({ fate: "live", detail: expect.stringContaining('"second"') });
    expect(existsSync(dir)).toBe(true);
    expect(await host.finish(ownerOf("w", "second"), { execution: "failed" })).toMatchObject([{ fate: "removed" }]);
  });

  it("ends an abandoned attempt with its work, but not one that has processes or a workspace of its own", async () => {
    const host = await (await setUp()).start();
    const twoAttempts = async (work, mode) => {
      const first = await host.bind(ownerOf(work, "first")).acquire({ mode });
      await host.bind(ownerOf(work, "second")).acquire({ mode });
      return first;
    };
    const workspaces = {
      idle: await twoAttempts("idle", "work"),
      busy: await twoAttempts("busy", "work"),
      own: await twoAttempts("own", "fresh"),
    };
    const child = spawn("sleep", ["60"], { cwd: "/", env: { ...process.env, ...workspaces.busy.env } });
    onTestFinished(() => void child.kill());
    for (const work of Object.keys(workspaces)) await host.finish(ownerOf(work, "second"), DONE);
    await host.reconcile();
    expect(Object.values(workspaces).map(({ dir }) => existsSync(dir))).toEqual([
      false,
      process.platform === "linux",
      true,
    ]);
  });

  it("makes a failed work live again when it is started again", async () => {
    const { start, clock } = await setUp();
    const host = await start();
    const again = await host.bind(ownerOf("again")).acquire({ mode: "work" });
    const twin = await host.bind(ownerOf("twin")).acquire({ mode: "work" });
    for (const work of ["again", "twin"]) await host.finish(ownerOf(work), FAILED);
    await host.bind(ownerOf("again", "e2")).acquire({ mode: "work" });
    await host.finish(ownerOf("again", "e2"), { execution: "waiting" });
    clock.aheadMs = 2 * DAY_MS;
    await host.reconcile();
    expect([existsSync(again.dir), existsSync(twin.dir)]).toEqual([true, false]);
  });

  it("gives a scope its own binding, and no broker without a resource", async () => {
    const { start, checkout } = await setUp();
    const host = await start({ scopes: { chat: { bindings: { default: {} } } } });
    expect(host.bind(ownerOf("w", "e", "chat"))).toBeUndefined();
    expect((await host.bind(ownerOf("w", "e", "constructor")).acquire()).dir).toBe(checkout);
    expect(() => host.bind(ownerOf(), { binding: "toString" })).toThrow(
      expect.objectContaining({ code: "resource_unavailable" }),
    );
    expect(() => host.bind(ownerOf(""))).toThrow(expect.objectContaining({ code: "resource_invalid" }));
    await expect(host.finish(ownerOf(), { execution: "done" })).rejects.toMatchObject({ code: "resource_invalid" });
    await host.close();
    expect(() => host.bind(ownerOf())).toThrow("closed");
  });
});

describe("a runtime's own status", () => {
  it("judges by the outcome given to finish, and is nobody else's to judge", async () => {
    const { start, clock } = await setUp();
    const status = async () => ({ execution: "running", work: "running", excluded: false });
    const runtime = await start({ statusId: "runtime", status });
    const { ref, dir } = await runtime.bind(ownerOf()).acquire({ mode: "fresh" });
    const other = await start();
    for (const days of [2, 4]) {
      clock.aheadMs = days * DAY_MS;
      await other.reconcile();
      await other.sweep();
    }
    await expect(other.finishLease(ref)).rejects.toMatchObject({
      reason: "other_judge",
      message: expect.stringMatching(/"runtime"/),
    });
    expect(await other.finish(ownerOf(), DONE)).toEqual([]);
    expect(existsSync(dir)).toBe(true);
    expect(await runtime.finish(ownerOf(), DONE)).toMatchObject([{ fate: "removed" }]);
    expect(existsSync(await runtime.withWorkspace({}, (workspace) => workspace.dir))).toBe(false);
  });

  it("needs a statusId only in the state directory that every program shares", async () => {
    const { start } = await setUp();
    const status = async () => ({ ...DONE, excluded: true });
    await expect(start({ status, stateDir: undefined })).rejects.toThrow("statusId");
    const runtime = await start({ status });
    await runtime.bind(ownerOf()).acquire({ mode: "fresh" });
    // A name alone is not that runtime, and has a journal of its own.
    const named = await start({ statusId: "runtime" });
    await named.bind(ownerOf("other")).acquire({ mode: "fresh" });
    for (const host of [named, await start()]) expect((await host.reconcile()).leases).toEqual([]);
    expect((await runtime.reconcile()).leases).toMatchObject([{ owner: ownerOf(), fate: "removed" }]);
    expect(await named.finish(ownerOf("other"), DONE)).toMatchObject([{ fate: "removed" }]);
  });

  it("expires an owner that it has forgotten, but none that the host named or that still runs", async () => {
    const { start, clock } = await setUp();
    const host = await start({ statusId: "runtime", status: async () => undefined });
    const dirOf = ({ dir }) => dir;
    const forgotten = [
      await host.withWorkspace({ ...ownerOf("ended"), mode: "work" }, dirOf),
      dirOf(await host.acquire(ownerOf("held"))),
    ];
    const named = [await host.withWorkspace({ workId: "named", mode: "work" }, dirOf), dirOf(await host.acquire())];
    await host.withWorkspace(ownerOf("running"), async ({ dir }) => {
      expect((await host.reconcile()).leases).toMatchObject([{ reason: "owner_unknown" }, { reason: "owner_unknown" }]);
      clock.aheadMs = 2 * DAY_MS;
      await host.reconcile();
      expect([...forgotten, ...named, dir].map(existsSync)).toEqual([false, false, true, true, true]);
    });
  });

  it.each([
    ["throws", () => Promise.reject(new Error("down"))],
    ["has the outcome but still sees processes", async () => ({ ...DONE, excluded: false })],
  ])("keeps an owner live through finish when it %s", async (_, status) => {
    const host = await (await setUp()).start({ statusId: "runtime", status });
    await host.bind(ownerOf()).acquire({ mode: "fresh" });
    expect(await host.finish(ownerOf(), DONE)).toMatchObject([{ fate: "live" }]);
  });
});

describe("acquire and finishLease", () => {
  it("finds a lease by a unique prefix or its directory, and by nothing vaguer", async () => {
    const host = await (await setUp()).start();
    const [first, second] = [await host.acquire(), await host.acquire()];
    await expect(host.finishLease(first.ref.slice(0, 3))).rejects.toThrow("too short");
    expect(() => byPrefix("lease", "abcd", ["abcd1", "abcd2"])).toThrow("more than one lease: abcd1, abcd2");
    await expect(host.finishLease("../nothing")).rejects.toMatchObject({ code: "resource_not_found" });
    await writeFile(join(first.dir, "new"), "x");
    expect(JSON.stringify(await host.changes(first.ref.slice(0, -2)))).toContain('"new"');
    expect(await host.finishLease(second.dir)).toMatchObject([{ ref: second.ref, fate: "removed" }]);
    await expect(host.finishLease("")).rejects.toMatchObject({ code: "resource_invalid" });
    expect(await host.finishLease(first.ref.slice(0, 8), { outcome: "failed" })).toMatchObject([{ fate: "retained" }]);
  });

  it("ends a work's workspace with one finish, however often it was acquired, and not when a repeat fails", async () => {
    const host = await (await setUp()).start();
    const request = { mode: "work", workId: "issue" };
    const { ref } = await host.acquire(request);
    expect((await host.acquire(request)).ref).toBe(ref);
    await expect(host.acquire({ ...request, branch: "a b" })).rejects.toMatchObject({ code: "resource_invalid" });
    expect(await host.history()).toMatchObject([{ execution: "running" }]);
    await host.acquire({ ...request, executionId: "by-hand" });
    await host.withWorkspace(request, () => {});
    expect(await host.finishLease(ref)).toMatchObject([{ fate: "removed" }]);
  });

  it("restores a rescue as a live workspace, and drops only the old ones", async () => {
    const { start, clock } = await setUp();
    const host = await start();
    await host.withWorkspace({}, ({ dir }) => writeFile(join(dir, "notes"), "old"));
    const [{ id }] = await host.rescues.list();
    clock.aheadMs = DAY_MS;
    await host.withWorkspace({}, ({ dir }) => writeFile(join(dir, "notes"), "new"));
    const restored = await host.rescues.restore(id.slice(0, -1));
    expect(await readFile(join(restored.dir, "notes"), "utf8")).toBe("old");
    expect((await host.reconcile()).leases).toEqual([]);
    expect(await host.rescues.dropOlderThan(3600)).toMatchObject([{ id }]);
    expect(await host.rescues.list()).toHaveLength(1);
  });
});

describe("withWorkspace", () => {
  it("removes the workspace when the callback returns, and retains it when it throws", async () => {
    const { checkout, stateDir } = await createRepository();
    const done = await withWorkspace({ checkout, stateDir }, ({ dir, data }) => ({ dir, mode: data.mode }));
    expect([done.mode, existsSync(done.dir)]).toEqual(["fresh", false]);
    const thrown = await withWorkspace({ checkout, stateDir }, ({ dir }) => Promise.reject(dir)).catch((dir) => dir);
    expect(existsSync(join(thrown, "f"))).toBe(true);
  });

  it("keeps a named work for the next attempt, apart from the same name in another repository", async () => {
    const [{ checkout, stateDir }, other] = await Promise.all([createRepository(), createRepository()]);
    const options = { checkout, stateDir, mode: "work", workId: "issue-12", branch: "fix/login" };
    await withWorkspace(options, ({ dir }) => writeFile(join(dir, "draft"), "x"));
    const look = async ({ dir }) => [existsSync(join(dir, "draft")), await git(dir, "branch", "--show-current")];
    expect(await withWorkspace(options, look)).toEqual([true, "fix/login"]);
    expect(await withWorkspace({ ...options, checkout: other.checkout }, look)).toEqual([false, "fix/login"]);
  });

  it("applies due retention with no daemon, and gives setup the caller's environment", async () => {
    const { checkout, stateDir, root } = await createRepository();
    const failed = await withWorkspace({ checkout, stateDir, retainFailedSeconds: 0.05 }, ({ dir }) =>
      Promise.reject(dir),
    ).catch(String);
    vi.stubEnv("FROM_CALLER", "yes");
    await withWorkspace({ checkout, stateDir, setup: `sleep 0.1; echo $FROM_CALLER > ${root}/seen` }, () => {});
    vi.unstubAllEnvs();
    expect([existsSync(failed), await readFile(join(root, "seen"), "utf8")]).toEqual([false, "yes\n"]);
  });

  it("refuses a misspelt field and a second holder of one execution", async () => {
    const { checkout, stateDir } = await createRepository();
    await expect(withWorkspace({ checkout, stateDir, base_branch: "x" }, () => {})).rejects.toMatchObject({
      hint: expect.stringMatching(/baseBranch/),
    });
    const options = { checkout, stateDir, workId: "w", executionId: "e" };
    await withWorkspace(options, async ({ dir }) => {
      await expect(withWorkspace(options, () => {})).rejects.toThrow("already running");
      expect(existsSync(dir)).toBe(true);
    });
  });

  it("does not remove a workspace from under its callback when someone finishes the lease", async () => {
    const host = await (await setUp()).start();
    const dir = await host.withWorkspace({ mode: "work", workId: "w" }, async ({ ref, dir }) => {
      expect(await host.finishLease(ref)).toMatchObject([{ fate: "live" }]);
      return dir;
    });
    expect(existsSync(dir)).toBe(false);
  });
});

describe("the host", () => {
  it("tells of each acquisition, refusal and release once, whatever its listeners do", async () => {
    const { start, checkout } = await setUp({ dotenv: true });
    await writeFile(join(checkout, ".env"), "KEY=hunter2\n");
    const events = [];
    const host = await start({ onEvent: () => Promise.reject(new Error("async")) });
    host.on("acquired", (event) => {
      event.data.mode = "changed";
      throw new Error("sync");
    });
    const stop = host.on((event) => events.push(event));
    const broker = host.bind(ownerOf());
    expect(await broker.acquire({ mode: "fresh" })).toMatchObject({ data: { mode: "fresh" }, env: { KEY: "hunter2" } });
    await expect(broker.acquire({ mode: "nope" })).rejects.toThrow("nope");
    await host.finish(ownerOf(), FAILED);
    await host.reconcile();
    stop();
    await host.sweep();
    expect(events.map(({ type }) => type).join(" ")).toBe("acquiring acquired acquiring refused finished released");
    expect(JSON.stringify([events, await host.history()])).not.toContain("hunter2");
  });

  it("gives a provider only the variables that its bindings name", async () => {
    const { provider, requests } = listProvider();
    const bindings = {
      default: { resource: { provider: "list", passEnv: ["A", "UNSET"] }, executor: { passEnv: ["RUN"] } },
      second: { resource: { provider: "list", passEnv: ["B"] } },
      third: { resource: { provider: "git", config: { checkout: "." }, passEnv: ["C"] } },
    };
    const env = { A: "a", B: "b", C: "c", RUN: "run" };
    const host = await closing(createHost({ stateDir: await tempDir(), providers: { list: provider }, bindings, env }));
    await host.bind(ownerOf()).acquire();
    await host.finish(ownerOf(), DONE);
    expect(requests.map(({ hostEnv }) => hostEnv)).toEqual([{ A: "a" }, { A: "a", B: "b" }]);
    expect(requests[1].owner).toEqual(ownerOf());
  });

  it("makes its state directory private, by its real path, unless other things live there", async () => {
    const root = await tempDir();
    const modeAfter = async (name, entry) => {
      await mkdir(join(root, name, entry), { recursive: true });
      await chmod(join(root, name), 0o755);
      await symlink(join(root, name), join(root, `${name}-link`));
      const host = await closing(createHost({ stateDir: join(root, `${name}-link`) }));
      expect(host.stateDir).toBe(join(root, name));
      return (await stat(host.stateDir)).mode & 0o777;
    };
    expect([await modeAfter("empty", "."), await modeAfter("shared", "photos")]).toEqual([0o700, 0o755]);
    await writeFile(join(root, "file"), "");
    await expect(createHost({ stateDir: join(root, "file") })).rejects.toThrow("is not a folder");
  });

  it("makes the configured spares on warm, for whichever scope asks first", async () => {
    const host = await (await setUp({ warm: { spares: 1, idleSeconds: 600 } })).start();
    expect(await host.warm()).toMatchObject([{ scopeId: "default", ready: 1, made: 1 }]);
    expect((await host.acquire({ scopeId: "web" })).data.method).toBe("spare");
  });
});
