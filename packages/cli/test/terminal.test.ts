import { join } from "node:path";
import { canTest, exec } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { BIN, eventually, setUp } from "./cli.js";

/** A shell on a real terminal, in a tmux server of the test's own. */
async function setUpTerminal() {
  const setting = await setUp();
  const env = { ...setting.env, NODE: process.execPath, BIN, SHELL: "/bin/sh" };
  const tmux = (...args) => exec(setting.checkout, "tmux", ["-S", join(setting.root, "tmux"), ...args], env);
  await tmux("-f", "/dev/null", "new-session", "-d", "-x", "200", "-y", "50", "sh");
  onTestFinished(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  return {
    ...setting,
    screen,
    type: (...keys) => tmux("send-keys", ...keys),
    shows: (pattern) => eventually(async () => expect(await screen()).toMatch(pattern)),
  };
}

describe.skipIf(!(await canTest("tmux", () => exec("/", "tmux", ["-V"]))))("on a terminal", () => {
  it("gives the command the terminal, and leaves Ctrl-C for it to answer", async () => {
    const { type, shows } = await setUpTerminal();
    const script = 'trap "echo caught" INT; stty size; until read word </dev/tty; do :; done; echo "got $word"; exit 4';
    await type(`"$NODE" "$BIN" run -- sh -c '${script}'; echo "status $?"`, "Enter");
    await shows(/^(49|50) 200$/m);
    await type("C-c");
    await shows(/^(\^C)?caught$/m);
    await type("hello", "Enter");
    await shows(/got hello\n[\s\S]*status 4/);
  });

  it("shows that a long step goes on, and erases that afterwards", async () => {
    const { root, type, shows, screen, configure } = await setUpTerminal();
    const config = await configure({ setup: `until [ -e ${root}/go ]; do sleep 0.05; done`, setupTimeoutSeconds: 60 });
    await type(`"$NODE" "$BIN" acquire ${config}`, "Enter");
    await shows(/Preparing the workspace \(\d/);
    await exec(root, "touch", ["go"]);
    await shows(/^Leased\./m);
    expect(await screen()).not.toContain("Preparing");
  });
});
