import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createRepository, exec, git } from "@treelease/fixtures";
import { createHost } from "@treelease/host";
import { pathExists, sleep } from "@treelease/system";
import { expect, it, onTestFinished, vi } from "vitest";
import { createRuntime } from "../src/index.js";

async function configure(config = {}) {
  const { checkout, stateDir } = await createRepository();
  const resource = { provider: "git", config: { checkout, mode: "work", ...config } };
  return { checkout, options: { stateDir, bindings: { default: { resource }, chat: {} } } };
}

async function open(options) {
  const runtime = await createRuntime(options);
  onTestFinished(() => runtime.close());
  return runtime;
}

it("gives a retry its task's workspace, and removes it when the task completes, keeping the branch", async () => {
  const { checkout, options } = await configure();
  const { submit, host } = await open(options);
  let dir;
  async function agent({ attempt, resources }) {
    expect(Object.keys(resources)).toEqual(["acquire", "lookup"]);
    ({ dir } = await resources.acquire({ params: { branch: "fix" } }));
    await host.reconcile();
    if (attempt === 2) return void (await git(dir, "commit", "-am", "Fix it"));
    await writeFile(join(dir, "f"), "fixed\n");
    throw new Error("The model timed out.");
  }
  expect(await submit({ id: "t", agent })).toMatchObject({
    state: "completed",
    attempts: [{ error: { code: "agent_failed", message: "The model timed out." } }, { state: "completed" }],
  });
  expect([await pathExists(dir), await git(checkout, "show", "fix:f")]).toEqual([false, "fixed"]);
});

it("gives no broker to a task whose binding has no resource, and runs no more tasks than it has slots", async () => {
  const { submit } = await open({ ...(await configure()).options, slots: 2 });
  const running = [];
  let count = 0;
  const agent = vi.fn(async () => {
    running.push(++count);
    await sleep(30);
    count--;
  });
  await Promise.all(["a", "b", "c", "d", "a"].map((id) => submit({ id, binding: "chat", agent })));
  expect(agent.mock.calls).toEqual(Array(4).fill([{ attempt: 1, resources: undefined }]));
  expect(Math.max(...running)).toBeLessThanOrEqual(2);
});

it("fails an attempt as resource_unavailable, before any agent runs, when its binding fails", async () => {
  const { submit } = await open((await configure()).options);
  const agent = vi.fn();
  const { state, attempts } = await submit({ id: "t", binding: "missing", agent });
  expect([state, attempts[0].error.code]).toEqual(["failed", "resource_unavailable"]);
  expect(agent).not.toHaveBeenCalled();
});

it("retains a failed task's workspace, and does not retry what cannot succeed", async () => {
  const { submit, host } = await open((await configure()).options);
  async function agent({ resources }) {
    await resources.acquire();
    await resources.acquire({ mode: "no-such-mode" });
  }
  expect(await submit({ id: "t", agent })).toMatchObject({ state: "failed", attempts: [{ state: "failed" }] });
  expect(await host.list()).toMatchObject([{ state: "retained" }]);
});

it("continues after being killed, in a workspace that no other host has touched", async () => {
  const { options } = await configure({ retainFailedSeconds: 0 });
  const script = `
    import { writeFile } from "node:fs/promises";
    import { createRuntime } from ${JSON.stringify(join(import.meta.dirname, "../dist/index.js"))};
    const { submit } = await createRuntime(${JSON.stringify(options)});
    await submit({ id: "t", async agent({ resources }) {
      await writeFile((await resources.acquire()).dir + "/f", "half done");
      process.kill(process.pid, "SIGKILL");
    } });`;
  await expect(exec("/", process.execPath, ["--input-type=module", "-e", script])).rejects.toThrow(
    /ended with SIGKILL/,
  );
  const other = await createHost({ ...options, stateDir: join(options.stateDir, "treelease") });
  expect([(await other.reconcile()).leases, (await other.list()).length]).toEqual([[], 1]);
  await other.close();

  const { submit, host } = await open(options);
  await host.reconcile();
  let found;
  async function agent({ resources }) {
    found = await readFile(join((await resources.acquire()).dir, "f"), "utf8");
  }
  const { attempts } = await submit({ id: "t", agent });
  expect([found, attempts]).toMatchObject(["half done", [{ error: { code: "interrupted" } }, { state: "completed" }]]);
});
