import { existsSync } from "node:fs";
import { readFile, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git, writeFiles } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { appears, disappears, eventually, setUp } from "./cli.js";

const resourcesOf = (report) => report.checks.find(({ name }) => name === "resources");

it("lets a run outlive its caller and the daemon, starts it once, and cleans up after it", async () => {
  const { root, checkout, push, start, json, configure } = await setUp();
  await push({ f: "two\n" });
  await writeFiles(checkout, { ".env": "GREETING=hello\n" });
  const config = await configure({
    copy: [".env"],
    dotenv: true,
    setup: "mkdir node_modules; echo set up > node_modules/x",
  });
  const script = `{ cat f .env node_modules/x; echo $GREETING; } >> ${root}/seen; touch ${root}/started
    for i in $(seq 1200); do [ -e ${root}/go ] && exit 0; sleep 0.05; done; exit 1`;
  const first = start(["daemon", config, "--reconcile-interval", "0.1"]);
  const caller = start(["run", config, "--", "sh", "-c", script]);
  await appears(join(root, "started"));
  for (const { child } of [first, caller]) child.kill("SIGKILL");
  await Promise.all([first.exit, caller.exit]);

  const second = start(["daemon", config, "--reconcile-interval", "0.1", "--json"]);
  expect((await json("reconcile", config)).leases).toEqual([]);
  const [{ dir, state }] = await json("list", config);
  expect(state).toBe("active");
  await writeFiles(root, { go: "" });
  await disappears(dir);
  await eventually(async () => expect(await json("list", config)).toEqual([]));

  expect(await readFile(join(root, "seen"), "utf8")).toBe("two\nGREETING=hello\nset up\nhello\n");
  expect(await git(checkout, "worktree", "list")).not.toContain(dir);
  expect(await json("history", config)).toMatchObject([{ execution: "completed", result: { exitCode: 0 } }]);
  second.child.kill("SIGTERM");
  const { status, stdout, stderr } = await second.ended;
  expect([status, JSON.parse(stdout)]).toEqual([0, { stoppedBy: "SIGTERM" }]);
  const events = stderr.trimEnd().split("\n");
  expect(events.map((line) => JSON.parse(line))).toContainEqual(expect.objectContaining({ fate: "removed", dir }));
});

it("retains a failed run's workspace, and doctor reports it", async () => {
  const { failure, json, ok } = await setUp();
  const { workspace } = await failure("run", "--", "false");
  expect(resourcesOf(await json("doctor"))).toMatchObject({ level: "info", state: "retained" });
  expect(await ok("doctor")).toContain(workspace.ref);
  expect(existsSync(workspace.dir)).toBe(true);
});

it("fast-forwards the checkout for a shared run, and keeps an unrelated edit", async () => {
  const { checkout, push, ok } = await setUp();
  await push({ g: "new\n" });
  await writeFiles(checkout, { f: "edited\n" });
  expect(await ok("run", "--mode", "shared", "--", "sh", "-c", "pwd; cat f g")).toBe(`${checkout}\nedited\nnew\n`);
});

it("runs a scope that has no resource without the .env layer", async () => {
  const { checkout, ok, configure } = await setUp();
  await writeFiles(checkout, { ".env": "GREETING=hello\n" });
  const config = await configure({ dotenv: true }, { scopes: { chat: { bindings: { default: {} } } } });
  const greet = (scope) => ok("run", config, "--scope", scope, "--", "sh", "-c", 'echo "[$GREETING]"');
  expect([await greet("chat"), await greet("code")]).toEqual(["[]\n", "[hello]\n"]);
});

it("refuses a run on a full disk, then sweeps what is clean and keeps what is not", async () => {
  const { root, checkout, start, json, failure, ok, configure } = await setUp();
  const cancelled = await json("acquire", await configure({}), "--mode", "work", "--work", "dropped");
  await ok("finish", cancelled.ref, "--outcome", "cancelled");
  const [clean, dirty] = ["clean", "dirty"].map((name) => join(dirname(cancelled.dir), name));
  for (const dir of [clean, dirty]) await git(checkout, "worktree", "add", "-q", "--detach", dir);
  await writeFiles(dirty, { notes: "precious" });
  const lastWeek = Date.now() / 1000 - 7 * 86_400;
  for (const dir of [clean, dirty]) await utimes(dir, lastWeek, lastWeek);

  const config = await configure({ diskFullPercent: 0.000001, diskReserveBytes: 2 ** 52 });
  const refusal = await failure("run", config, "--", "touch", join(root, "ran"));
  expect(refusal).toMatchObject({ code: "workspace_no_space", error: { code: "resource_exhausted" } });
  expect(refusal.summary).toContain(cancelled.ref);
  expect(existsSync(join(root, "ran"))).toBe(false);

  expect(await ok("sweep", config, "--dry-run")).toContain(`Would remove ${cancelled.ref}`);
  expect([cancelled.dir, clean].map((dir) => existsSync(dir))).toEqual([true, true]);
  start(["daemon", config, "--sweep-interval", "2s"]);
  const report = await eventually(async () => {
    const check = resourcesOf(await json("doctor", config));
    expect(check).toMatchObject({ level: "info", state: "spare_kept" });
    return check.items.join("\n");
  });
  expect(report).toMatch(/^kept .*dirty.* uncommitted/m);
  expect([cancelled.dir, clean, join(dirty, "notes")].map((path) => existsSync(path))).toEqual([false, false, true]);
});
