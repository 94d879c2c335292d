import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { checkSandbox } from "@treelease/executor";
import { canTest } from "@treelease/fixtures";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { ownerOf, setUp, startScript, writeJson } from "./setup.js";

const sh = (script) => ["sh", "-c", script];
const outputOf = async (report) => (await readFile(report.logPath, "utf8")).trimEnd().split("\n").at(-1);
afterEach(() => vi.unstubAllEnvs());

describe("run", () => {
  it("releases the workspace of a command that succeeds, and retains that of one that fails", async () => {
    const host = await (await setUp()).start();
    expect(await host.run({ command: sh("test -f f") })).toMatchObject({ exitCode: 0, leases: [{ fate: "removed" }] });
    expect(await host.run({ command: sh("exit 3") })).toMatchObject({ exitCode: 3, leases: [{ fate: "retained" }] });
    expect(await host.history()).toMatchObject([
      { kind: "run", execution: "failed", work: "failed", result: { exitCode: 3 } },
      { execution: "completed", work: "completed", workspace: { summary: expect.stringContaining("fresh") } },
    ]);
  });

  it("ends only the execution of a named work, and forgets a run's log with its history", async () => {
    const { start, clock } = await setUp();
    const host = await start({ maintenance: { historyLimit: 0 } });
    const first = await host.run({ mode: "work", workId: "w", command: sh("touch draft") });
    const second = await host.run({ mode: "work", workId: "w", command: sh("test -f draft") });
    expect(second).toMatchObject({ exitCode: 0, leases: [{ fate: "live" }] });
    clock.aheadMs = 1000;
    await host.reconcile();
    expect([existsSync(first.logPath), existsSync(second.logPath)]).toEqual([false, true]);
  });

  it("reports a refused acquisition as a result, and leaves no live execution after a bad request", async () => {
    const host = await (await setUp({ diskFullPercent: 1 })).start({
      diskSpace: async () => ({ totalBytes: 2 ** 30, freeBytes: 0 }),
    });
    expect(await host.run({ command: ["true"] })).toMatchObject({ code: "workspace_no_space", outcome: "failed" });
    await expect(host.run({ command: [] })).rejects.toMatchObject({ code: "resource_invalid" });
    expect((await host.history()).map(({ execution }) => execution)).toEqual(["failed", "failed"]);
  });

  it("keeps the provider's variables and the run's apart", async () => {
    const binding = { resource: { passEnv: ["FOR_GIT"] }, executor: { passEnv: ["FOR_RUN"], env: { SET: "set" } } };
    const { start } = await setUp({ setup: 'echo "$FOR_GIT/$FOR_RUN/$OTHER" > seen' }, binding);
    for (const name of ["FOR_GIT", "FOR_RUN", "OTHER"]) vi.stubEnv(name, name);
    const report = await (await start()).run({ command: sh('echo "$(cat seen) $FOR_GIT/$FOR_RUN/$OTHER/$SET"') });
    expect(await outputOf(report)).toBe("FOR_GIT// /FOR_RUN//set");
  });

  it("passes the caller's environment on when no binding is configured, but never a reference password", async () => {
    const { open, root } = await setUp();
    const credentials = { forge: { username: "u", passwordEnv: "FORGE_TOKEN" } };
    const configFile = await writeJson(join(root, "config.json"), { reference: { credentials } });
    for (const name of ["API_KEY", "FORGE_TOKEN"]) vi.stubEnv(name, name);
    const report = await (await open({ configFile })).run({ command: sh('echo "$API_KEY/$FORGE_TOKEN"') });
    expect(await outputOf(report)).toBe("API_KEY/");
  });

  it("lets another host observe a run and cancel it", async () => {
    const { start } = await setUp();
    const [host, other] = [await start(), await start()];
    expect([await other.observe(ownerOf()), await other.cancel(ownerOf())]).toEqual([undefined, undefined]);
    const running = host.run({ ...ownerOf(), command: ["sleep", "60"] });
    await vi.waitUntil(async () => (await other.observe(ownerOf()))?.execution === "running", 60_000);
    expect(await other.cancel(ownerOf())).toMatchObject({ outcome: "cancelled", excluded: true });
    expect(await running).toMatchObject({ outcome: "cancelled" });
    expect(await other.list()).toMatchObject([{ state: "retained", reason: "cancelled" }]);
  });

  it("says so when a scope has no resource, and runs where it stands", async () => {
    const host = await (await setUp()).start({ scopes: { chat: { bindings: { default: {} } } } });
    const log = vi.fn();
    expect(await outputOf(await host.run({ command: ["pwd"], log, scopeId: "chat" }))).toBe(process.cwd());
    expect(log).toHaveBeenCalledWith(expect.stringContaining("no resource"));
  });

  it.each(["adopt", "reconcile"])("keeps a run whose host was killed live, and finishes it by %s", async (how) => {
    const { options, start, root } = await setUp();
    const wait = `echo x >> ${root}/started; for i in $(seq 600); do test -f ${root}/go && exit 0; sleep 0.1; done`;
    const request = { ...ownerOf(), command: sh(wait) };
    const script = startScript(
      `await (await treelease.createHost(${JSON.stringify(options)})).run(${JSON.stringify(request)});`,
    );
    await vi.waitUntil(() => existsSync(join(root, "started")), 60_000);
    await script.kill();
    const host = await start();
    const [{ ref, dir }] = await host.list();
    expect((await host.reconcile()).leases).toEqual([]);
    expect(await host.finishLease(ref)).toMatchObject([{ fate: "live" }]);
    await writeFile(join(root, "go"), "");
    if (how === "adopt")
      expect(await host.adopt(ownerOf())).toMatchObject({ exitCode: 0, leases: [{ fate: "removed" }] });
    else await vi.waitUntil(async () => (await host.reconcile()).leases.length > 0, { timeout: 60_000, interval: 100 });
    expect([existsSync(dir), await readFile(join(root, "started"), "utf8")]).toEqual([false, "x\n"]);
    expect(await host.history()).toMatchObject([{ execution: "completed", result: { exitCode: 0 } }]);
  });
});

describe.skipIf(!(await canTest("Bubblewrap", checkSandbox)))("a sandboxed run", () => {
  it("gets a clone, and sees neither state, checkout nor config, even inside a folder that it may read", async () => {
    const { open, root, checkout, stateDir } = await setUp();
    const binding = {
      resource: { provider: "git", config: { checkout } },
      executor: { mode: "clone", sandbox: { readOnly: [root] } },
    };
    const configFile = await writeJson(join(root, "config.json"), { bindings: { default: binding } });
    const paths = [`${root}/remote.git/HEAD`, `${checkout}/f`, configFile, `${stateDir}/judges/journal/works`];
    const report = await (await open({ configFile })).run({
      sandbox: false,
      command: sh(`echo seen $(for path in ${paths.join(" ")}; do test -s $path && echo $path; done)`),
    });
    expect(report.workspace.data.mode).toBe("clone");
    expect(await outputOf(report)).toBe(`seen ${paths[0]}`);
  });

  it.each([
    ["own", "kept", null],
    ["all", "removed", expect.anything()],
  ])(
    "that is tied to a workspace only by its directory, under stopStrays: %s, has it %s",
    async (stopStrays, fate, ended) => {
      const host = await (await setUp({ stopStrays })).start();
      const { ref, dir } = await host.acquire({ sandbox: true });
      const options = ["--unshare-all", "--die-with-parent", "--ro-bind", "/", "/"];
      const child = spawn(await checkSandbox(), [...options, ...sh("echo; exec sleep 60")], { cwd: dir, env: {} });
      onTestFinished(() => void child.kill("SIGKILL"));
      await once(child.stdout, "data");
      expect(await host.finishLease(ref)).toMatchObject([{ fate }]);
      await vi.waitFor(() => expect(child.signalCode ?? child.exitCode).toEqual(ended));
    },
  );
});
