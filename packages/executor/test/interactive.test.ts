import { spawn } from "node:child_process";
import { once } from "node:events";
import { canTest, exec, writeFiles } from "@treelease/fixtures";
import { runProcess } from "@treelease/system";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkSandbox } from "../src/index.js";
import { createRig, owner, sh, until, untilGone } from "./rig.js";

const hasTmux = await canTest("tmux", () => exec("/", "tmux", ["-V"]));
const hasSandbox = await canTest("bubblewrap", checkSandbox);
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** An interactive shell on a real terminal, in which a host has been started. */
async function onTerminal(command, request, config = {}) {
  const rig = await createRig();
  const tmux = (...args) => exec(rig.root, "tmux", ["-S", "tmux", "-f", "/dev/null", ...args], { SHELL: "/bin/sh" });
  const words = [process.execPath, ...rig.hostArgs(command, { stdio: "inherit", ...request }, config)];
  await writeFiles(rig.root, { start: `exec ${words.map(quote).join(" ")}\n` });
  await tmux("new-session", "-d", "-x", "100", "-y", "50", "env PS1='outer> ' bash --norc");
  const shell = Number(await tmux("display-message", "-p", "#{pane_pid}"));
  onTestFinished(async () => {
    await tmux("kill-server").catch(() => {});
    // They still write files on their way out.
    await Promise.all([shell, await rig.pidIn("host")].map(untilGone));
  });
  const screen = () => tmux("capture-pane", "-p", "-J");
  const sees = (pattern) => expect.poll(screen, { timeout: 30_000 }).toMatch(pattern);
  const press = (...keys) => tmux("send-keys", ...keys);
  await press("sh start", "Enter");
  return { ...rig, tmux, screen, sees, press, result: () => rig.executor.adopt(owner) };
}

describe.each([
  ["unconfined", {}, true],
  ["in a sandbox", { sandbox: {} }, hasSandbox],
])("with the caller's streams, %s", (_how, request, canRun) => {
  describe.skipIf(!canRun)("and no terminal", () => {
    const start = (rig, command) =>
      spawn(process.execPath, rig.hostArgs(command, { stdio: "inherit", ...request }), { detached: true });

    it("pipes input through, keeps the streams apart, and leaks no descriptor", async () => {
      const { hostArgs } = await createRig();
      const script = 'tr a-z A-Z; for n in 3 4 5 6 7; do [ -e /dev/fd/$n ] && echo "fd $n"; done; echo err >&2; exit 3';
      const args = hostArgs(sh(script), { stdio: "inherit", ...request });
      const { stdout, stderr, exitCode } = await runProcess(process.execPath, args, { env: process.env, input: "abc" });
      expect([`${stdout}`, stderr, exitCode]).toEqual(["ABC", "err\n", 3]);
    });

    it("exits with 127 for a missing command", async () => {
      expect(await once(start(await createRig(), ["no-such-program"]), "exit")).toEqual([127, null]);
    });

    it.each(["TERM", "HUP"])("passes SIG%s on, and waits for the command's own exit", async (name) => {
      const host = start(
        await createRig(),
        sh(`trap 'sleep 0.1; exit 9' ${name}; echo up; while :; do sleep 0.05; done`),
      );
      await once(host.stdout, "data");
      host.kill(`SIG${name}`);
      expect(await once(host, "exit")).toEqual([9, null]);
    });
  });

  describe.skipIf(!canRun || !hasTmux)("on a terminal", () => {
    const counter = `let count = 0;
      for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => console.log(name, "#" + ++count));
      process.stdout.on("resize", () => console.log("columns " + process.stdout.columns));
      require("fs").createReadStream("/dev/tty").on("data", (line) => console.log("read " + line));
      process.on("SIGHUP", () => process.kill(process.pid, "SIGKILL"));
      console.log("up " + process.stdin.isTTY);`;

    it("gives the command the terminal, its size, and each signal exactly once", async () => {
      const { sees, press, tmux, screen, pidIn, result } = await onTerminal(["node", "-e", counter], request);
      await sees(/up true/);
      await tmux("resize-window", "-x", "91");
      await sees(/columns 91/);
      process.kill(await pidIn("host"), "SIGTERM");
      await sees(/SIGTERM #1/);
      await press("C-c");
      await sees(/SIGINT #2/);
      await press("C-z");
      await sees(/Stopped/);
      await press("fg", "Enter");
      await sees(/fg\nsh start/);
      await press("hello", "Enter");
      await sees(/read hello/);
      expect(await screen()).not.toMatch(/#3/);
      await tmux("kill-server");
      expect(await result()).toMatchObject({ outcome: "failed", excluded: true });
    });

    it("calls a command that Ctrl-C ended cancelled", async () => {
      const { sees, press, result } = await onTerminal(sh("echo up; exec sleep 60"), request);
      await sees(/^up/m);
      await press("C-c");
      expect((await result()).outcome).toBe("cancelled");
      await press("echo status $?", "Enter");
      await sees(/status 130/);
    });

    it("lets an interactive shell control jobs of its own", async () => {
      const { sees, press, result } = await onTerminal(["env", "PS1=inner> ", "bash", "--norc"], request);
      await sees(/inner>/);
      await press("sh -c 'echo $((6*7)); exec sleep 60'", "Enter");
      await sees(/^42/m);
      await press("C-z");
      await sees(/Stopped.*\ninner>/);
      await press("kill -9 %1; exec sh -c 'exit 4'", "Enter");
      expect((await result()).exitCode).toBe(4);
      await sees(/outer>$/);
    });
  });
});

describe.skipIf(!hasTmux)("on a terminal", () => {
  it("suspends the whole job when the command suspends only itself", async () => {
    const { sees, press, result } = await onTerminal(sh("sleep 0.3; kill -STOP $$; echo resumed"), {});
    await sees(/Stopped/);
    await press("fg", "Enter");
    await sees(/^resumed/m);
    expect((await result()).exitCode).toBe(0);
  });

  it("stops the acquisition on Ctrl-C, and starts nothing", async () => {
    const { press, result, executor, screen } = await onTerminal(sh("echo $((6*7))"), {}, { setup: "sleep 60" });
    await until(() => executor.observe(owner));
    await press("C-c");
    expect(await result()).toMatchObject({ outcome: "cancelled", signal: "SIGINT" });
    expect(await screen()).not.toMatch(/^42/m);
  });

  // The harmless forms: the filter refuses them by their arguments, before the kernel looks at them.
  it.skipIf(!hasSandbox)(
    "refuses a sandbox the calls that type into the terminal or signal its caller's job",
    async () => {
      const script = `ioctl(STDIN, 0x5412, 0); print "typing: $!\\n"; kill("WINCH", 0) or print "signal: $!\\n"; print "end\\n"`;
      const { sees } = await onTerminal(["perl", "-e", script], { sandbox: {}, env: { LC_ALL: "C" } });
      await sees(/typing: Operation not permitted\nsignal: Operation not permitted\nend/);
    },
  );
});
