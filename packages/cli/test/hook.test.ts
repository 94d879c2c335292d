import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { git, writeFiles } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { setUp } from "./cli.js";

async function setUpHook() {
  const setting = await setUp();
  const send = (input, cwd = setting.root) => setting.start(["hook", "claude-code"], { input, cwd }).ended;
  const event = (fields, cwd) =>
    send(JSON.stringify({ session_id: "s", transcript_path: "/t.jsonl", cwd: setting.checkout, ...fields }), cwd);
  async function create(name) {
    const result = await event({ hook_event_name: "WorktreeCreate", name });
    expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\/.*\n$/) });
    return result.stdout.trimEnd();
  }
  const remove = (path, cwd) => event({ hook_event_name: "WorktreeRemove", worktree_path: path }, cwd);
  return { ...setting, send, create, remove };
}

it("gives a name its own branch, returns to it, and rescues what is unsaved at removal", async () => {
  const { create, remove, json } = await setUpHook();
  const [dir, other] = [await create("login"), await create("other")];
  expect(await git(dir, "branch", "--show-current")).toBe("worktree-login");
  await writeFiles(dir, { notes: "precious" });
  expect(await readFile(join(await create("login"), "notes"), "utf8")).toBe("precious");

  expect(await remove(dir, dir)).toMatchObject({ status: 0, stdout: "" });
  expect([existsSync(dir), existsSync(other)]).toEqual([false, true]);
  expect(await json("rescue", "list")).toMatchObject([{ branch: "worktree-login" }]);
  expect(await remove(dir)).toMatchObject({ status: 0 });

  const again = await create("login");
  await json("reconcile");
  expect(existsSync(join(again, "f"))).toBe(true);
});

it("starts a session when the remote is out of reach", async () => {
  const { root, checkout, create } = await setUpHook();
  await git(checkout, "remote", "set-url", "origin", join(root, "gone"));
  expect(existsSync(join(await create("offline"), "f"))).toBe(true);
});

it("leaves a worktree that it did not make", async () => {
  const { root, checkout, remove } = await setUpHook();
  await git(checkout, "worktree", "add", "-q", join(root, "own"));
  expect(await remove(join(root, "own"))).toMatchObject({ status: 1 });
  expect(existsSync(join(root, "own/f"))).toBe(true);
});

it.each([
  ["", "not JSON"],
  ["null", "hook_event_name"],
  ['\ufeff{"hook_event_name":"WorktreeCreate"}\r\n', "no name"],
  ['{"hook_event_name":"Stop"}', "Stop"],
  ['{"hook_event_name":"WorktreeRemove","worktree_path":"w"}', "absolute"],
])("refuses the input %j", async (input, cause) => {
  const { send } = await setUpHook();
  expect(await send(input)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(cause) });
});
