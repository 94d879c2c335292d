import { spawn } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { exec, isRunning, writeFiles } from "@treelease/fixtures";
import { gitSettingsEnv, gitSettingsOf, TreeleaseError } from "@treelease/resource-contract";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { createRig, logOf, owner, sh, until } from "./rig.js";

afterEach(() => void vi.unstubAllEnvs());
const envOf = async (result) =>
  Object.fromEntries((await logOf(result)).split("\n").map((line) => line.split(/=(.*)/, 2)));

it("runs in the workspace, and logs the provider's explanation and then the output in order", async () => {
  const { run, brokerWith } = await createRig();
  const heard = [];
  const result = await run(sh("pwd; echo two > /dev/stderr; echo three; cat"), {
    broker: brokerWith({ setup: "echo set up" }),
    log: (text) => heard.push(text),
  });
  expect(result).toMatchObject({ outcome: "completed", code: "completed", exitCode: 0, excluded: true });
  expect(Object.keys(result.workspace).sort()).toEqual(["data", "dir", "kind", "ref", "summary"]);
  expect(heard.join("")).toBe("Made an empty folder.\nset up\n");
  expect(await logOf(result)).toBe(`${heard.join("")}${result.workspace.dir}\ntwo\nthree\n`);
  expect((await stat(result.logPath)).mode & 0o777).toBe(0o600);
});

it("runs in dir when there is no broker, with its arguments as they are", async () => {
  const { run, root } = await createRig();
  await writeFiles(root, { "a $b": "found" });
  const result = await run(["cat", "a $b"], { broker: undefined, dir: root });
  expect([await logOf(result), result.workspace]).toEqual(["found", undefined]);
});

it.each([
  [sh("exit 143"), { code: "command_failed", exitCode: 143, signal: null }],
  [sh("kill -9 0"), { code: "command_failed", exitCode: null, signal: "SIGKILL" }],
  [["no-such-program"], { code: "command_not_found", exitCode: 127 }],
  [["/etc/passwd"], { code: "command_not_executable", exitCode: 126 }],
  [["true", "x".repeat(2 ** 22)], { code: "command_not_executable", summary: expect.stringContaining("E2BIG") }],
])("reports how a command ended (%#)", async (command, expected) => {
  expect(await (await createRig()).run(command)).toMatchObject({ outcome: "failed", excluded: true, ...expected });
});

describe("the environment", () => {
  it("is the baseline, the provider's layer, the binding's, passEnv, secrets and the trusted names, in that order", async () => {
    for (const name of ["TZ", "LANG", "C", "D", "UNNAMED"]) vi.stubEnv(name, "host");
    const { run, brokerWith } = await createRig();
    const layer = { LANG: "provider", B: "provider", TREELEASE_EVIL: "1", TREELEASE_RUN: "1", "a-b": "1", NUL: "\0" };
    const result = await run(["env"], {
      broker: brokerWith({ env: layer }),
      env: { B: "binding", C: "binding" },
      passEnv: ["C", "D", "UNSET"],
      secrets: { D: "hush" },
      trustedEnv: { TREELEASE_TRUSTED: "yes" },
    });
    const env = await envOf(result);
    expect(env).toMatchObject({ TZ: "host", LANG: "provider", B: "binding", C: "host", D: "***" });
    expect(env).toMatchObject({
      TREELEASE_TRUSTED: "yes",
      TREELEASE_WORK_ID: "w",
      TREELEASE_REF: result.workspace.ref,
    });
    expect(env.TREELEASE_RUN).toHaveLength(32);
    expect(["UNNAMED", "TREELEASE_EVIL", "a-b", "NUL", "UNSET"].filter((name) => name in env)).toEqual([]);
  });

  it("can be the caller's, less its repository and its lease, with git's settings appended once", async () => {
    const settings = [
      ["user.name", "Caller"],
      ["commit.gpgsign", "false"],
    ];
    const caller = { API_KEY: "k", GIT_DIR: "/x", TREELEASE_PORT: "1", ...gitSettingsEnv([settings[0]]) };
    for (const [name, value] of Object.entries(caller)) vi.stubEnv(name, value);
    const { run, brokerWith } = await createRig();
    const broker = brokerWith({ env: gitSettingsEnv([settings[1]]) });
    const env = await envOf(await run(["env"], { broker, inheritEnv: true }));
    expect([env.API_KEY, env.GIT_DIR, env.TREELEASE_PORT]).toEqual(["k", undefined, undefined]);
    expect(gitSettingsOf(env)).toEqual(settings);
  });

  it("reaches no record, log or command line, even when a secret is printed in two pieces", async () => {
    const { run, brokerWith, stateDir } = await createRig();
    const script =
      'ps -A -ww -o args= | grep -c "hu[s]h-"; printf "%.4s" "$S"; sleep 0.1; echo "$S" | cut -b 5-; printf hu';
    const broker = brokerWith({ env: { P: "hush-provider" } });
    const result = await run([...sh(script), "argument-token"], { broker, secrets: { S: "hush-é" } });
    expect(await logOf(result)).toMatch(/\n0\n\*\*\*\nhu$/);
    expect(await exec(stateDir, "sh", ["-c", "grep -rlE 'hush|argument-token' . || true"])).toBe("");
  });
});

describe("a workspace that cannot be had", () => {
  it("is reported with the workspace when its setup failed, and nothing starts", async () => {
    const { run, brokerWith, read } = await createRig();
    const result = await run(sh("echo ran > $ROOT/ran"), { broker: brokerWith({ setup: "echo broken; exit 1" }) });
    expect(result).toMatchObject({ code: "workspace_setup_failed", permanent: false, excluded: true, exitCode: null });
    expect(result.workspace).toMatchObject({ kind: "folder" });
    expect(result.workspace).not.toHaveProperty("env");
    expect([await logOf(result), await read("ran")]).toEqual([expect.stringContaining("broken\nSetup failed."), ""]);
  });

  it.each([
    ["resource_exhausted", { code: "workspace_no_space", summary: "First.\nSecond.", permanent: false }],
    ["resource_unavailable", { code: "workspace_unavailable", summary: "First.", permanent: false }],
    ["resource_invalid", { code: "workspace_unavailable", summary: "First.", permanent: true }],
  ])("turns %s into a result", async (code, expected) => {
    const acquire = () => Promise.reject(new TreeleaseError(code, "First.\nSecond.", { hint: "Do this." }));
    const result = await (await createRig()).run(["true"], { broker: { acquire } });
    expect(result).toMatchObject({ ...expected, outcome: "failed", error: { code, hint: "Do this." } });
    expect(await logOf(result)).toContain("Second.");
  });

  it("is not mistaken for a missing command when the directory is missing", async () => {
    const result = await (await createRig()).run(["true"], { broker: undefined, dir: "/no/such/dir" });
    expect(result).toMatchObject({ code: "workspace_unavailable", permanent: true });
  });
});

it.each([
  { dir: "/" },
  { command: [] },
  { command: "ls" },
  { command: ["a\0b"] },
  { timeoutSeconds: 0 },
  { timeoutSeconds: 1e12 },
  { maxLogBytes: 1 },
  { env: { TREELEASE_LEASE: "x" } },
  { env: { A: 1 } },
  { passEnv: ["a=b"] },
  { resume: { ref: "r", segment: 0 } },
  { owner: { ...owner, workId: "" } },
])("refuses %j and records nothing", async (request) => {
  const { run, executor } = await createRig();
  await expect(run(["true"], request)).rejects.toMatchObject({ code: "resource_invalid" });
  expect(await executor.list()).toEqual([]);
});

it("records its intent before it acquires, and starts the deadline only afterwards", async () => {
  const { run, executor, brokerWith, recordPath } = await createRig();
  const seen = [];
  let acquiredAt = 0;
  const acquire = async (request) => {
    seen.push(await executor.observe(owner));
    const resource = await brokerWith({ setup: "sleep 0.1" }).acquire(request);
    acquiredAt = Date.now();
    return resource;
  };
  expect((await run(["true"], { broker: { acquire }, timeoutSeconds: 60 })).code).toBe("completed");
  const { command } = JSON.parse(await readFile(await recordPath(), "utf8"));
  expect(command.deadline).toBeGreaterThanOrEqual(acquiredAt + 60_000);
  expect(seen).toMatchObject([{ execution: "pending", excluded: false }]);
});

it("stops a command that runs past its time", async () => {
  const result = await (await createRig()).run(["sleep", "60"], { timeoutSeconds: 0.05, graceSeconds: 30 });
  expect(result).toMatchObject({ outcome: "failed", code: "timeout", signal: "SIGTERM", excluded: true });
});

it("kills a command that ignores SIGTERM", async () => {
  const { run, pidIn, executor } = await createRig();
  const running = run(sh("trap '' TERM; echo $$ > $ROOT/pid; sleep 60"), { graceSeconds: 0.1 });
  await pidIn("pid");
  await executor.cancel(owner);
  expect(await running).toMatchObject({ outcome: "cancelled", signal: "SIGKILL", excluded: true });
});

it("ends only when its own processes are gone, and spares another's in the same lease", async () => {
  const { run, pidIn, brokerWith } = await createRig();
  const { dir, env } = await brokerWith().acquire();
  const twin = spawn("sleep", ["60"], { cwd: dir, env: { ...process.env, ...env, TREELEASE_RUN: "another" } });
  onTestFinished(() => void twin.kill());
  const escapee = process.platform === "linux" ? "setsid" : "";
  const result = await run(
    sh(`env -i sleep 60 & echo $! > $ROOT/a; ${escapee} sleep 60 & echo $! > $ROOT/b; sleep 0.1`),
  );
  expect(result).toMatchObject({ outcome: "completed", excluded: true });
  expect(await Promise.all([await pidIn("a"), await pidIn("b"), twin.pid].map(isRunning))).toEqual([
    false,
    false,
    true,
  ]);
});

it("keeps the beginning and the end of a log that outgrows its limit", async () => {
  const result = await (await createRig()).run(["seq", "100000"], { maxLogBytes: 16_384 });
  const log = await logOf(result);
  expect(log.length).toBeLessThanOrEqual(16_384);
  expect(log).toMatch(/^Made an empty folder.\n1\n2\n[\d\n]+\[treelease: [^\n]+\]\n[\d\n]+\n99999\n100000\n$/);
});

it("is cancelled by its signal, during the acquisition or during the command", async () => {
  for (const during of ["setup", "command"]) {
    const { run, brokerWith, pidIn, root } = await createRig();
    const script = `echo $$ > '${root}/pid'; exec sleep 60`;
    const controller = new AbortController();
    const broker = brokerWith(during === "setup" ? { setup: script } : {});
    const running = run(sh(script), { broker, signal: controller.signal });
    const pid = await pidIn("pid");
    controller.abort();
    expect(await running).toMatchObject({ outcome: "cancelled", excluded: true });
    expect(await isRunning(pid)).toBe(false);
  }
});

it("launches once for one owner, however often it is asked", async () => {
  const { run, read } = await createRig();
  const command = sh("echo ran >> $ROOT/runs; exit 5");
  const results = [...(await Promise.all([run(command), run(command), run(command)])), await run(command)];
  expect(results.map(({ exitCode }) => exitCode)).toEqual([5, 5, 5, 5]);
  expect(await read("runs")).toBe("ran\n");
});

it("resumes in the same workspace by lookup, once for each segment, and never beside a running one", async () => {
  const { run, brokerWith, executor, root } = await createRig();
  const first = run(sh("echo one > note; until [ -e $ROOT/go ]; do sleep 0.02; done"));
  const { ref } = await until(async () => (await executor.observe(owner))?.workspace);
  const broker = { acquire: vi.fn(), lookup: brokerWith().lookup };
  const resume = () => run(sh("echo two >> note"), { broker, resume: { ref, segment: 1 } });
  await expect(resume()).rejects.toMatchObject({ reason: "still_running" });
  await writeFiles(root, { go: "" });
  const { workspace } = await first;
  expect([(await resume()).code, (await resume()).code]).toEqual(["completed", "completed"]);
  expect(await readFile(`${workspace.dir}/note`, "utf8")).toBe("one\ntwo\n");
  expect(broker.acquire).not.toHaveBeenCalled();
});
