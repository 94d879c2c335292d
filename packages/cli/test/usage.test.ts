import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { commandIn, setUp } from "./cli.js";

const nowhere = await tempDir();
const { start, run, ok, failure } = commandIn(nowhere);

it("prints the package's version", async () => {
  const { version } = JSON.parse(await readFile(new URL("../package.json", import.meta.url), "utf8"));
  expect(await ok("--version")).toBe(`${version}\n`);
});

it("greets a newcomer with help and examples", async () => {
  expect(await ok()).toMatch(/Workspaces:\n +run [\s\S]*provider-serve[\s\S]*Examples:/);
  expect(await ok("rescue", "drop", "--help")).toMatch(/--older-than[\s\S]*--config[\s\S]*--state-dir[\s\S]*--json/);
});

it.each([
  [["lsit"], "did you mean list?"],
  [["finish"], "ref"],
  [["rescue"], "list, restore"],
  [["rescue", "drop"], "--older-than"],
  [["rescue", "drop", "a", "--older-than", "1d"], "not both"],
  [["acquire", "--work", ""], "empty"],
  [["pool", "init", "--mount", "m", "--ceiling", "lots"], "500M"],
  [["run", "--mdoe", "work", "--", "true"], "--mode"],
])("answers the misuse %j with a JSON error", async (args, cause) => {
  expect((await failure(...args)).error).toMatchObject({
    code: "resource_invalid",
    message: expect.stringContaining(cause),
    hint: expect.stringContaining("--help"),
  });
});

it("tells people of a misuse on standard error, with status 2", async () => {
  expect(await run("finish", "a", "--outcome", "fine")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^error: .*completed, failed, cancelled.*\nhint: See treelease finish --help/),
  });
});

it("says that it needs a repository", async () => {
  expect((await failure("acquire")).error.message).toMatch(/repository/);
});

it("refuses Windows, and points to WSL", async () => {
  const preload = join(nowhere, "windows.mjs");
  await writeFile(preload, 'Object.defineProperty(process, "platform", { value: "win32" });');
  const { stdout } = await start(["list", "--json"], { env: { NODE_OPTIONS: `--import=${pathToFileURL(preload)}` } })
    .ended;
  expect(JSON.parse(stdout).error).toMatchObject({ code: "resource_unsupported", hint: expect.stringMatching(/WSL/) });
});

it("shows every problem of a config at once, and no value", async () => {
  const { configure, failure, json } = await setUp();
  const report = await failure("config", "check", await configure({ mode: "hunter2", base_branch: "main" }));
  expect(report).toMatchObject({ ok: false, error: { code: "resource_invalid" }, problems: { length: 2 } });
  expect(JSON.stringify(report)).not.toContain("hunter2");
  expect(await json("config", "check", await configure({ mode: "work" }))).toMatchObject({ ok: true });
});
