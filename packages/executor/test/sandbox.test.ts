import { once } from "node:events";
import { chmod, mkdir, readFile, rm, symlink } from "node:fs/promises";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { canTest, createRepository, exec, git, writeFiles } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { checkSandbox, createExecutor } from "../src/index.js";
import { createRig, logOf, owner, sh, until } from "./rig.js";

afterEach(() => void vi.unstubAllEnvs());

/** A clone inside a state directory, with the needs that the git provider gives one. */
async function cloneRig() {
  const { root, checkout, stateDir } = await createRepository();
  const dir = join(stateDir, "workspaces/mine");
  await git(
    root,
    "clone",
    "-q",
    "--no-hardlinks",
    "-c",
    "user.name=A",
    "-c",
    "user.email=a@example.com",
    checkout,
    dir,
  );
  await writeFiles(stateDir, { "workspaces/other/f": "other", "rescues/1/f": "rescued", "leases/1.json": "{}" });
  const needs = { writable: [dir], readOnly: ["config", "hooks", "info"].map((name) => join(dir, ".git", name)) };
  const resource = { kind: "clone", ref: "r", dir, env: {}, data: {}, summary: "", sandbox: needs };
  const executor = createExecutor({ stateDir: join(stateDir, "executor") });
  const run = (command, sandbox = {}, request = {}) =>
    executor.run({
      owner: { ...owner, executionId: crypto.randomUUID() },
      broker: { acquire: async () => resource },
      command,
      sandbox: { hide: [stateDir, checkout], ...sandbox },
      ...request,
    });
  /** Those of the shell commands that succeed in the sandbox. */
  async function allowed(commands, sandbox = {}) {
    const script = 'for each; do if (eval "$each") > /dev/null 2>&1; then printf "%s\\n" "$each"; fi; done';
    const result = await run([...sh(script), "sh", ...commands], sandbox);
    expect(result.code, await logOf(result)).toBe("completed");
    return (await logOf(result)).split("\n").filter(Boolean);
  }
  return { root, checkout, stateDir, dir, resource, run, allowed };
}

describe.skipIf(!(await canTest("bubblewrap", checkSandbox)))("a sandboxed command", () => {
  it("can commit in its clone, and use a home and a temporary folder of its own", async () => {
    const { allowed, dir } = await cloneRig();
    const commands = [
      "echo x > new && git add new && git commit -m Inside",
      "git gc",
      "mktemp",
      "touch ~/left",
      "whoami",
    ];
    expect(await allowed(commands)).toEqual(commands);
    expect(await git(dir, "log", "-1", "--format=%s")).toBe("Inside");
    expect(await pathExists(join(homedir(), "left"))).toBe(false);
  });

  it("cannot change its git config or hooks, nor move them out of the way", async () => {
    const { allowed } = await cloneRig();
    const changes = ["git config a.b c", "echo >> .git/config", "rm .git/config", "touch .git/hooks/h .git/info/i"];
    const moves = ["mv .git/hooks .git/old", "mv .git old", 'mv "$PWD" "$PWD-old"'];
    expect(await allowed([...changes, ...moves, "mv f g"])).toEqual(["mv f g"]);
  });

  it("sees nothing of the checkout, the state or the user's secrets, even when all around them is granted", async () => {
    const { allowed, checkout, stateDir, root } = await cloneRig();
    await writeFiles(homedir(), { ".ssh/id": "key", ".netrc": "key", notes: "plain" });
    const state = ["workspaces/other/f", "rescues/1/f", "leases/1.json"].map((path) => `cat ${stateDir}/${path}`);
    const never = [...state, `ls ${checkout}/.git/objects`, "cat ~/.ssh/id", "grep key ~/.netrc", "cat /etc/shadow"];
    const commands = [
      ...never,
      `ls ${stateDir}/executor`,
      `touch ${stateDir}/new`,
      `echo >> ${checkout}/f && grep one ${checkout}/f`,
      "cat ~/notes",
    ];
    expect(await allowed(commands)).toEqual([]);
    const granted = await allowed([...commands, `mv ${root} ${root}-moved`], {
      writable: [homedir()],
      readOnly: ["/etc"],
    });
    expect(granted).toEqual(["cat ~/notes"]);
    expect(await readFile(join(checkout, "f"), "utf8")).toBe("one\n");
  });

  it("has no capability, no view of other processes or of /run, and nothing of the system to write", async () => {
    const { allowed } = await cloneRig();
    const none = [
      "test -e /run",
      `test -e /proc/${process.pid}`,
      "test -w /usr/bin",
      "test -w /",
      "test -w /proc/sys/kernel/hostname",
    ];
    const powerless = "grep -E 'CapEff:.0+$' /proc/self/status";
    expect(await allowed([...none, powerless])).toEqual([powerless]);
  });

  it("gets extra paths and views as they are granted, also by way of a link", async () => {
    const { allowed, root, stateDir } = await cloneRig();
    await writeFiles(root, { "docs/f": "", "cache/f": "" });
    await symlink(join(root, "docs"), join(root, "link"));
    const view = join(stateDir, "workspaces/other");
    const sandbox = { readOnly: [join(root, "link")], writable: [join(root, "cache")], views: [view] };
    const can = [`cat ${root}/link/f`, `touch ${root}/cache/g`, `cat ${view}/f`];
    expect(await allowed([...can, `touch ${root}/link/g`, `touch ${view}/g`], sandbox)).toEqual(can);
  });

  it("sees a view's source in place of its target", async () => {
    const { allowed, root } = await cloneRig();
    await writeFiles(root, { "all/theirs": "", "own/mine": "" });
    const sandbox = { views: [{ source: join(root, "own"), target: join(root, "all") }] };
    const can = [`cat ${root}/all/mine`];
    expect(await allowed([...can, `cat ${root}/all/theirs`, `touch ${root}/all/g`], sandbox)).toEqual(can);
  });

  it("reaches the network only when that is granted", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const { allowed } = await cloneRig();
    const connect = [`bash -c ': < /dev/tcp/127.0.0.1/${server.address().port}'`];
    expect([await allowed(connect), await allowed(connect, { network: true })]).toEqual([[], connect]);
  });

  it.each(["bin", "shims"])("finds a program's install around %s, and nothing else of its prefix", async (folder) => {
    const { run, root } = await cloneRig();
    const tool = `#!/usr/bin/env node\nconst fs = require("fs"); console.log(fs.readdirSync(__dirname + "/..").join())`;
    await writeFiles(root, { [`prefix/${folder}/tool`]: tool, "prefix/lib/a": "", "prefix/credentials": "" });
    await chmod(join(root, `prefix/${folder}/tool`), 0o755);
    await mkdir(join(root, "links"));
    await symlink(join(root, `prefix/${folder}/tool`), join(root, "links/tool"));
    const result = await run(["tool"], {}, { env: { PATH: `${root}/links:${process.env.PATH}` } });
    expect(await logOf(result)).toBe(`${[folder, "lib"].sort()}\n`);
  });

  it("is shown nothing through a link that was left in its workspace", async () => {
    const { run, root, dir } = await cloneRig();
    await writeFiles(root, { "private/tool": "#!/bin/sh\necho shown" });
    await chmod(join(root, "private/tool"), 0o755);
    await symlink(join(root, "private/tool"), join(dir, "tool"));
    expect((await run([join(dir, "tool")])).exitCode).toBe(127);
    await rm(join(dir, ".git/hooks"), { recursive: true });
    await symlink(join(root, "private"), join(dir, ".git/hooks"));
    expect(await run(["true"])).toMatchObject({
      code: "sandbox_unavailable",
      summary: expect.stringContaining("link"),
    });
  });

  it("gets its own environment but never the caller's, and bubblewrap gets neither", async () => {
    vi.stubEnv("API_KEY", "k");
    const { run } = await cloneRig();
    const script = 'echo "$API_KEY|$GIVEN"; cat /proc/1/environ /proc/1/cmdline | grep -ac "va[l]ue"';
    expect(await logOf(await run(sh(`${script}; true`), {}, { inheritEnv: true, env: { GIVEN: "a value" } }))).toBe(
      "|a value\n0\n",
    );
  });

  it("gets its grace when it is stopped, and leaves no process behind", async () => {
    const { run, dir } = await cloneRig();
    const duration = `60.${process.pid}`;
    const script = `(env -i setsid sleep ${duration} &); trap 'sleep 0.1; echo saved; exit 1' TERM; sleep 60 & : > up; wait`;
    const stop = new AbortController();
    const running = run(sh(script), {}, { signal: stop.signal, graceSeconds: 20 });
    await until(() => pathExists(join(dir, "up")));
    stop.abort();
    const result = await running;
    expect([result.code, result.excluded, await logOf(result)]).toEqual([
      "cancelled",
      true,
      expect.stringContaining("saved"),
    ]);
    expect(await exec("/", "ps", ["-A", "-o", "args="])).not.toContain(`sleep ${duration}`);
  });

  it("may work in a plain directory, whose repository stays read-only", async () => {
    const { run, checkout } = await cloneRig();
    const request = { broker: undefined, dir: checkout };
    expect((await run(sh("touch new && ! touch .git/new"), { hide: [] }, request)).code).toBe("completed");
    expect((await run(["true"], {}, request)).code).toBe("sandbox_unavailable");
  });

  it("is refused a workspace without sandbox needs, or one that bubblewrap cannot enter", async () => {
    const { run, resource, dir } = await cloneRig();
    for (const needs of [undefined, { writable: [], readOnly: [] }]) {
      resource.sandbox = needs;
      expect(await run(["touch", "ran"])).toMatchObject({ code: "sandbox_unavailable", outcome: "failed" });
    }
    expect(await pathExists(join(dir, "ran"))).toBe(false);
  });
});

it.each([
  ["bubblewrap is missing", { bubblewrap: "no-such-bwrap" }],
  ["bubblewrap fails", { bubblewrap: "false" }],
  ["bubblewrap confines nothing", { bubblewrap: "true" }],
  ["a path is relative", { readOnly: ["docs"] }],
  ["a path is missing", { writable: ["/no/such/dir"] }],
  ["a path is hidden", { readOnly: ["/usr/bin"], hide: ["/usr"] }],
  ["a path is the root", { readOnly: ["/"] }],
])("refuses for good, before acquiring, when %s", async (_why, sandbox) => {
  const acquire = vi.fn();
  const result = await (await createRig()).run(["true"], { sandbox, broker: { acquire } });
  expect(result).toMatchObject({ code: "sandbox_unavailable", permanent: true, excluded: true });
  expect(acquire).not.toHaveBeenCalled();
});
