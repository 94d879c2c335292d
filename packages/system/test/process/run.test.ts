import { inspect } from "node:util";
import { isRunning } from "@treelease/fixtures";
import { beforeAll, describe, expect, it } from "vitest";
import { libc, runProcess } from "../../src/index.js";

const env = { PATH: process.env.PATH };
const shell = (script, options = {}) => runProcess("sh", ["-c", script], { env, ...options });

// In this order: once libc is loaded, programs are started through it.
describe.each([
  ["Node", () => {}],
  ["libc", libc],
])("started by %s", (_name, load) => {
  beforeAll(() => void load());

  it.skipIf(process.platform !== "linux")("leads its own session, with no signal ignored or blocked", async () => {
    const { stdout } = await runProcess("cat", ["/proc/self/status"], { env });
    const field = (name) => new RegExp(`^${name}:\\t(\\w+)`, "m").exec(`${stdout}`)[1];
    expect([field("NSsid"), Number(field("SigIgn")), Number(field("SigBlk"))]).toEqual([field("Pid"), 0, 0]);
  });

  it("gives input, output and any exit status, and inherits nothing", async () => {
    const result = await shell('cat; echo "[$HOME]"; echo err >&2; exit 3', { input: "in" });
    expect({ ...result, stdout: `${result.stdout}` }).toEqual({
      exitCode: 3,
      signal: null,
      stdout: "in[]\n",
      stderr: "err\n",
    });
    expect(await shell("kill -9 $$", { input: Buffer.alloc(2 ** 22) })).toMatchObject({
      exitCode: null,
      signal: "SIGKILL",
    });
  });

  it.each(["timeout", "aborted"])("throws %s only once the whole group is gone", async (reason) => {
    const controller = new AbortController();
    let child;
    const onStdout = (chunk) => {
      child = Number(chunk);
      if (reason === "aborted") controller.abort();
    };
    const options = { onStdout, signal: controller.signal, timeoutMs: reason === "timeout" ? 1000 : undefined };
    await expect(shell("sleep 60 & echo $!; wait", options)).rejects.toMatchObject({ reason });
    expect(await isRunning(child)).toBe(false);
  });

  it("returns when the program exits, though a daemon holds its output", async () => {
    const daemon = Number((await shell("sleep 600 & echo $!")).stdout);
    expect(await isRunning(daemon)).toBe(true);
    process.kill(daemon);
  });

  it("bounds what it collects", async () => {
    await expect(shell("yes", { maxOutputBytes: 1000 })).rejects.toMatchObject({ reason: "output_limit" });
    const { stderr } = await shell("seq 100000 >&2");
    expect([stderr.length, stderr.slice(-7)]).toEqual([65_536, "100000\n"]);
  });

  it("stops the group when the listener for its pid throws", async () => {
    let started;
    const onSpawn = (pid) => {
      started = pid;
      throw new Error("cannot record it");
    };
    await expect(shell("sleep 60", { onSpawn })).rejects.toThrow("cannot record it");
    expect(await isRunning(started)).toBe(false);
  });

  it.each([
    ["a missing program", "no-such-program", {}],
    ["a file for a directory", "true", { cwd: "/etc/passwd" }],
    ["a NUL in a variable", "true", { env: { ...env, TOKEN: "hush\0" } }],
    ["too large a variable", "true", { env: { ...env, TOKEN: "hush".repeat(2 ** 20) } }],
  ])("says that it could not start, given %s, and repeats no value", async (_what, program, options) => {
    const error = await runProcess(program, [], { env, ...options }).catch((thrown) => thrown);
    expect(error.reason).toBe("spawn_failed");
    expect(inspect(error)).not.toContain("hush");
  });
});
