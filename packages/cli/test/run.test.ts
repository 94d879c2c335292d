import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTest, exec, git, isRunning } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { appears, disappears, eventually, setUp } from "./cli.js";

it("runs at the remote's head with no config, with the caller's input and environment", async () => {
  const { push, start, json } = await setUp();
  await push({ f: "two\n" });
  const options = { input: "typed\n", env: { API_KEY: "key", GIT_DIR: "/nowhere" } };
  const result = await start(["run", "sh", "-c", 'cat f -; echo "$API_KEY$GIT_DIR $1"', "sh", "--json"], options).ended;
  expect(result).toMatchObject({ status: 0, stdout: "two\ntyped\nkey --json\n" });
  expect(result.stderr).toMatch(/^fresh worktree at origin\/main \w+\n$/);
  expect(await json("list")).toEqual([]);
});

it.each([
  [["--", "sh", "-c", "exit 7"], 7, /Retained/],
  [["--", "sh", "-c", "kill -TERM $$"], 143, /Retained/],
  [["--", "no-such-program"], 127, /error: .*no-such-program/],
  [["--timeout", "0.1", "--", "sleep", "60"], 124, /error: /],
  [["--base", "no-such-branch", "--", "true"], 125, /error: .*no-such-branch[\s\S]*hint: /],
])("ends run %j with status %i", async (args, status, said) => {
  const { run } = await setUp();
  expect(await run("run", ...args)).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(said) });
});

it("keeps the command's output out of the JSON", async () => {
  const { start } = await setUp();
  const { status, stdout, stderr } = await start(["run", "--json", "-q", "--", "sh", "-c", "cat; exit 3"], {
    input: "{noise",
  }).ended;
  expect(JSON.parse(stdout)).toMatchObject({ outcome: "failed", exitCode: 3, leases: [{ fate: "retained" }] });
  expect({ status, stderr }).toEqual({ status: 3, stderr: "{noise" });
});

it("gives the next attempt at a work its workspace, until the work is finished", async () => {
  const { ok, json, checkout } = await setUp();
  const attempt = (script) =>
    ok("run", "--mode", "work", "--work", "login", "--branch", "fix", "--", "sh", "-c", script);
  await attempt("echo first > notes");
  expect(await attempt("cat notes; git add notes; git commit -qm Notes")).toBe("first\n");
  const [{ ref, dir }] = await json("list");
  await ok("finish", ref);
  expect(existsSync(dir)).toBe(false);
  expect(await git(checkout, "show", "fix:notes")).toBe("first");
});

it("names the command that restores rescued work, and that command works", async () => {
  const { run, ok, json } = await setUp();
  const { stderr } = await run("run", "--", "sh", "-c", "echo precious > notes");
  const [, id] = /treelease rescue restore (\S+)/.exec(stderr);
  const dir = (await ok("rescue", "restore", id.slice(0, -1))).trimEnd();
  expect(await readFile(join(dir, "notes"), "utf8")).toBe("precious\n");
  expect(await json("rescue", "drop", "--older-than", "1 hour")).toEqual([]);
  expect(await ok("rescue", "list")).toContain(id);
  expect(await json("rescue", "drop", "--older-than", "0")).toMatchObject([{ id }]);
});

it("expires a retained workspace with no daemon, and only when it is due", async () => {
  const { failure, ok, configure } = await setUp();
  const fail = async (retainFailedSeconds) =>
    (await failure("run", await configure({ retainFailedSeconds }), "--", "false")).workspace.dir;
  const [retained, expiring] = [await fail(3600), await fail(1)];
  const config = await configure({}, { maintenance: { reconcileSeconds: 0.1 } });
  await eventually(async () => {
    await ok("run", config, "--", "true");
    expect(existsSync(expiring)).toBe(false);
  });
  expect(existsSync(retained)).toBe(true);
});

it("runs a repository's setup only after trust", async () => {
  const { root, checkout, run, ok } = await setUp();
  const config = { setup: `touch ${root}/ran` };
  const file = { bindings: { default: { resource: { provider: "git", config } } } };
  await writeFile(join(checkout, "treelease.json"), JSON.stringify(file));
  expect((await run("run", "--", "true")).stderr).toContain("treelease trust");
  expect(existsSync(join(root, "ran"))).toBe(false);
  expect(await ok("trust")).toContain(config.setup);
  await ok("run", "--", "true");
  expect(existsSync(join(root, "ran"))).toBe(true);
});

it.each([
  [["acquire"], { signal: "SIGINT" }],
  [["run", "echo", "ran"], { status: 130 }],
])("stops setup and leaves no live lease when %j is interrupted", async ([name, ...rest], ending) => {
  const { root, start, json, configure } = await setUp();
  const config = await configure({ setup: `echo $$ > ${root}/new; mv ${root}/new ${root}/pid; sleep 60` });
  const { child, ended } = start([name, config, ...rest]);
  await appears(join(root, "pid"));
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ ...ending, stdout: "" });
  expect(await isRunning(Number(await readFile(join(root, "pid"), "utf8")))).toBe(false);
  expect((await json("list")).filter(({ expiresAt }) => !expiresAt)).toEqual([]);
});

it("still cleans up when nobody reads its output", async () => {
  const { json, start } = await setUp();
  const { ref, dir } = await json("acquire");
  const { child, ended } = start(["finish", ref]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: "" });
  await disappears(dir);
});

const hasBubblewrap = await canTest("bubblewrap", () =>
  exec("/", "bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]),
);

describe.skipIf(!hasBubblewrap)("with --sandbox", () => {
  it("takes the spare that warm --sandbox made", async () => {
    const { json, ok } = await setUp();
    await json("warm", "--sandbox");
    expect(JSON.parse(await ok("run", "--json", "--sandbox", "--", "true")).workspace.data.method).toBe("spare");
  });

  it("lets the command commit, but neither write the checkout nor read the caller's environment", async () => {
    const { checkout, start } = await setUp();
    const script = `echo lost > ${checkout}/f; echo "[$API_KEY]" > seen; git add seen; git commit -qm Seen`;
    const args = ["run", "--sandbox", "--branch", "boxed", "--", "sh", "-c", script];
    expect(await start(args, { env: { API_KEY: "key" } }).ended).toMatchObject({ status: 0 });
    expect(await git(checkout, "show", "boxed:seen")).toBe("[]");
    expect(await readFile(join(checkout, "f"), "utf8")).toBe("one\n");
  });
});
