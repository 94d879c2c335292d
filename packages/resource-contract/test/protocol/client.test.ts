import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { inspect } from "node:util";
import { exec, FOLDER_PROVIDER_PROGRAM, isRunning, tempDir } from "@treelease/fixtures";
import { expect, it, onTestFinished, vi } from "vitest";
import { connectProvider } from "../../src/protocol/index.js";

const SCRIPTED = join(import.meta.dirname, "scripted-provider.mjs");
const owner = { scopeId: "s", workId: "wörk 😀", executionId: "e" };
const request = { owner, config: {} };
const gone = (pid) => vi.waitFor(async () => expect(await isRunning(pid)).toBe(false), 20_000);

async function connect(options = {}) {
  const stateDir = await tempDir();
  const provider = connectProvider({ command: process.execPath, args: [SCRIPTED], context: { stateDir }, ...options });
  onTestFinished(() => provider.close());
  return { provider, stateDir };
}

it("carries every call's fields there and its result back", async () => {
  const { provider, stateDir } = await connect();
  const fields = { owner, config: { a: [1, null] }, hostEnv: { A: "1" }, sandboxed: true, params: { branch: "b" } };
  const judge = { statusId: "judge", status: async () => undefined };
  expect((await provider.acquire({ ...fields, judge })).data).toMatchObject({
    request: fields,
    context: { stateDir },
    statusId: "judge",
    status: "unknown",
  });
  expect((await provider.lookup({ ...request, ref: "x" })).data).toEqual({ ref: "x" });
  expect(await provider.sweep({ ...judge, dryRun: true })).toMatchObject({ dryRun: true, removed: [{ ref: "r" }] });
  expect(await provider.validate({ config: { a: 1 }, mode: "m" })).toMatchObject({
    problems: [{ path: [0, "a"] }],
    defaultMode: "m",
  });
  await provider.settled();
  await provider.close();
  expect(await readdir(stateDir)).toEqual(["closed", "settled"]);
  await expect(provider.acquire(request)).rejects.toMatchObject({ reason: "closed" });
});

it("answers for the optional methods that a provider lacks", async () => {
  const { provider } = await connect({ args: [FOLDER_PROVIDER_PROGRAM] });
  expect(await provider.validate({ config: {} })).toEqual({ problems: [] });
  const swept = await provider.sweep({ statusId: "j", status: async () => undefined, dryRun: true });
  expect(swept).toEqual({ dryRun: true, removed: [], kept: [] });
});

it("streams each acquisition's log to its own caller, before its result", async () => {
  const { provider } = await connect();
  const logOf = async (mode) => {
    const lines = [];
    await provider.acquire({ ...request, mode, log: (text) => lines.push(text) });
    return lines.join("");
  };
  expect(await Promise.all([logOf("a"), logOf("b")])).toEqual(["a one\na two\n", "b one\nb two\n"]);
});

it("tells a status, no record and a failure apart", async () => {
  const { provider } = await connect();
  const heard = async (status) => (await provider.reconcile({ statusId: "j", owner, status })).leases[0].reason;
  const done = { execution: "failed", work: "running", excluded: true };
  expect(JSON.parse(await heard(async () => done))).toEqual(done);
  expect(await heard(async () => undefined)).toBe("unknown");
  expect(await heard(() => Promise.reject(new Error("away")))).toBe("threw");
  expect(await heard(async () => ({ excluded: true }))).toBe("threw");
});

it("keeps an error's code, hint, permanence, reason and resource, and prints no secret", async () => {
  const { provider } = await connect();
  const error = await provider.acquire({ ...request, mode: "setup" }).catch((thrown) => thrown);
  expect(error.toJSON()).toEqual({
    code: "resource_setup",
    message: "Setup failed.",
    hint: "Mend it.",
    permanent: true,
    reason: "exit",
  });
  expect(error.resource.env).toEqual({ TOKEN: "hush" });
  expect(inspect(error, { depth: 9 })).not.toContain("hush");
  await expect(provider.acquire({ ...request, mode: "crash" })).rejects.toMatchObject({
    code: "resource_unavailable",
    message: "Out of range.",
  });
  await expect(provider.acquire({ ...request, mode: "relative" })).rejects.toThrow(/absolute dir/);
});

it("passes a cancellation on, and throws only once the provider has undone its work", async () => {
  const { provider, stateDir } = await connect();
  const controller = new AbortController();
  const call = provider.acquire({ ...request, mode: "wait", signal: controller.signal, log: () => controller.abort() });
  await expect(call).rejects.toMatchObject({ reason: "aborted" });
  expect(await readdir(stateDir)).toEqual(["undone"]);
});

it("gives up on a provider that ignores a cancellation, and kills one that ignores its close", async () => {
  const { provider } = await connect({ graceMs: 50 });
  const { pid } = (await provider.acquire(request)).data;
  const controller = new AbortController();
  const call = provider.acquire({ ...request, mode: "deaf", signal: controller.signal, log: () => controller.abort() });
  await expect(call).rejects.toMatchObject({ reason: "aborted" });
  await provider.close();
  expect(await isRunning(pid)).toBe(false);
});

it.each([
  ["die", "The provider mine was ended by SIGKILL."],
  ["print", "The provider mine wrote something that is not a JSON-RPC message."],
])("fails every running call of a provider that does `%s`, and starts it again", async (mode, message) => {
  const { provider } = await connect({ name: "mine" });
  const { pid } = (await provider.acquire(request)).data;
  const calls = await Promise.allSettled(["wait", mode].map((each) => provider.acquire({ ...request, mode: each })));
  const failure = { code: "resource_unavailable", reason: "provider_died", permanent: false, message };
  expect(calls).toMatchObject([{ reason: failure }, { reason: failure }]);
  expect((await provider.acquire(request)).data.pid).not.toBe(pid);
});

const answering = (result) => {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 0, result });
  return ["-c", `read line; printf 'Content-Length: ${body.length}\\r\\n\\r\\n%s' '${body}'; cat > /dev/null`];
};

it.each([
  [{ cwd: "/etc/passwd" }, /could not be started \(ENOTDIR\)/],
  [{ command: "/no/such/program" }, /could not be started \(ENOENT\)/],
  [{ command: "sh", args: ["-c", "echo no licence >&2; exit 4"] }, /exited with status 4.\nno licence/],
  [{ command: "sleep", args: ["60"], startTimeoutMs: 50 }, /did not start within 0.05 s/],
  [{ command: "sh", args: answering({ protocolVersion: 2 }) }, /does not speak protocol version 1/],
  [{ context: { stateDir: "relative" } }, /absolute context.stateDir/],
])("says why %j does not start", async (options, message) => {
  const { provider } = await connect(options);
  await expect(provider.acquire(request)).rejects.toThrow(message);
});

it("gives the process the baseline and its own variables, and nothing else", async () => {
  vi.stubEnv("HOST_SECRET", "hush");
  const { provider } = await connect({ env: { GIVEN: "1" } });
  const { env } = (await provider.acquire(request)).data;
  expect(env).toMatchObject({ GIVEN: "1", PATH: process.env.PATH });
  expect(env).not.toHaveProperty("HOST_SECRET");
});

it.each([
  ["ends by itself, as an idle provider does not hold it", "", ["closed"]],
  [
    "is killed in the middle of a call",
    `await provider.acquire({ owner, mode: "wait", log: () => process.kill(process.pid, "SIGKILL") });`,
    ["closed", "undone"],
  ],
])("closes and exits when its host %s", async (_how, rest, left) => {
  const stateDir = await tempDir();
  const host = `
    import { connectProvider } from ${JSON.stringify(join(import.meta.dirname, "../../dist/protocol/index.js"))};
    const owner = ${JSON.stringify(owner)};
    const provider = connectProvider(${JSON.stringify({ command: process.execPath, args: [SCRIPTED], context: { stateDir } })});
    console.log((await provider.acquire({ owner })).data.pid + "");
    ${rest}`;
  const pid = await exec(stateDir, "sh", ["-c", '"$0" --input-type=module -e "$1"; true', process.execPath, host]);
  expect(Number(pid)).toBeGreaterThan(1);
  await gone(Number(pid));
  expect(await readdir(stateDir)).toEqual(left);
});
