import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sh, writeFiles } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { BIN, setUp } from "./cli.js";

it("prints only the directory, so that a shell can enter it", async () => {
  const { root, checkout } = await setUp();
  const script = 'cd "$("$NODE" "$BIN" acquire --state-dir "$STATE")"; pwd; cat f';
  const STATE = join(root, "my state");
  const [dir, content] = (await sh(checkout, script, { NODE: process.execPath, BIN, STATE })).split("\n");
  expect([dir.startsWith(STATE), content]).toEqual([true, "one"]);
});

it("takes a lease from acquire through list and changes to finish, by a prefix of its ref", async () => {
  const { checkout, env, json, ok, failure } = await setUp();
  const { ref, dir } = await json("acquire", "--mode", "work", "--work", "login", "--branch", "fix/login");
  const prefix = ref.slice(0, -2);
  await writeFiles(dir, { f: "edited\r\n\tline\n", added: "new\n" });

  expect(await ok("path", prefix)).toBe(`${dir}\n`);
  expect(await ok("list", "--inspect")).toMatch(/ login +work +fix\/login +active +\d+s +2 files/);
  expect(await ok("changes", prefix)).toMatch(/untracked +added\n +modified +f\n/);
  await sh(checkout, `"$NODE" "$BIN" changes ${prefix} --patch | git apply`, { ...env, NODE: process.execPath, BIN });
  expect(await readFile(join(checkout, "f"), "utf8")).toBe("edited\r\n\tline\n");

  expect(await json("finish", prefix)).toMatchObject([{ ref, fate: "removed", rescueId: expect.any(String) }]);
  expect(existsSync(dir)).toBe(false);
  expect((await failure("finish", ref)).error.code).toBe("resource_not_found");
  expect(await ok("history")).toMatch(/login +completed/);
});

it("retains the workspace of a failed work, and shows when it expires", async () => {
  const { json, ok } = await setUp();
  const { ref, dir } = await json("acquire");
  expect(await ok("finish", dir, "--outcome", "failed")).toContain(`Retained ${ref}`);
  expect(await ok("list")).toMatch(/retained +\d+s +in 24h/);
});

it("keeps a workspace that a shell stands in, but not one that only finish itself does", async () => {
  const { json, env, start } = await setUp();
  const [occupied, free] = [await json("acquire"), await json("acquire")];
  const said = await sh(occupied.dir, '"$NODE" "$BIN" finish .; true', { ...env, NODE: process.execPath, BIN });
  expect(said).toMatch(/^Kept .*in use[\s\S]*Leave that directory/);
  expect(existsSync(occupied.dir)).toBe(true);
  await start(["finish", "."], { cwd: free.dir }).ended;
  expect(existsSync(free.dir)).toBe(false);
});

it("lists from a directory that has been deleted", async () => {
  const { root, json, env } = await setUp();
  const { ref } = await json("acquire");
  const script = 'mkdir gone; cd gone; rmdir ../gone; "$NODE" "$BIN" list';
  expect(await sh(root, script, { ...env, NODE: process.execPath, BIN })).toContain(ref);
});

it("hands out the spare that warm made", async () => {
  const { json } = await setUp();
  expect(await json("warm")).toMatchObject([{ ready: 1, made: 1 }]);
  expect((await json("acquire")).data.method).toBe("spare");
});

it("lets no id or file name command the terminal, and colours only on request", async () => {
  const { json, ok, start } = await setUp();
  const name = "a\x1b]0;title\x07\n\u009b2J\u202eb";
  const { ref, dir } = await json("acquire", "--work", name);
  await writeFiles(dir, { [name]: "" });
  for (const args of [["list"], ["changes", ref], ["list", "--json"]]) {
    const output = await ok(...args);
    expect(output).toContain("a\\u001b]0;title\\u0007\\n\\u009b2J\\u202eb");
    expect(output).toMatch(/^[\n -~]*$/);
  }
  const list = async (env) => (await start(["list"], { env }).ended).stdout;
  expect(await list({ FORCE_COLOR: "1" })).toContain("\x1b[32mactive");
  expect(await list({ FORCE_COLOR: "1", NO_COLOR: "1" })).not.toContain("\x1b");
});

it("names the workspace of a failed setup, but not its environment", async () => {
  const { checkout, configure, failure } = await setUp();
  await writeFiles(checkout, { ".env": "TOKEN=hunter2\n" });
  const { error } = await failure("acquire", await configure({ setup: "exit 3", dotenv: true }));
  expect(error.code).toBe("resource_setup");
  expect(existsSync(join(error.resource.dir, "f"))).toBe(true);
  expect(JSON.stringify(error)).not.toContain("hunter2");
});

it("discards a rescue through review only with the fingerprint that was shown", async () => {
  const { json, ok, failure } = await setUp();
  await ok("run", "--", "touch", "notes");
  expect(await json("review", "list", "--principal", "somebody")).toEqual([]);
  const [{ id, fingerprint, kind }] = await json("review", "list");
  expect(kind).toBe("rescue");
  expect(await ok("review", "list")).toContain(fingerprint);
  await ok("review", "snooze", id, "--for", "1w");
  expect(await json("review", "list")).toEqual([]);
  await failure("review", "apply", id, "--effect", "discard", "--fingerprint", "0".repeat(fingerprint.length));
  expect(await json("rescue", "list")).toHaveLength(1);
  await ok("review", "apply", id, "--effect", "discard", "--fingerprint", fingerprint);
  expect(await json("rescue", "list")).toEqual([]);
});

it("lists the other leases beside a damaged record, and names that one", async () => {
  const { json, start, env } = await setUp();
  const [damaged, whole] = [await json("acquire"), await json("acquire")];
  await writeFile(join(env.XDG_STATE_HOME, "treelease/resources/git/leases", `${damaged.ref}.json`), "{");
  const { stdout, stderr } = await start(["list", "--json"]).ended;
  expect(JSON.parse(stdout)).toMatchObject([{ ref: whole.ref }]);
  expect(stderr).toContain(`${damaged.ref}.json is damaged`);
});
