import { existsSync } from "node:fs";
import { join } from "node:path";
import { createRepository, git } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { commandIn, setUp } from "./cli.js";

it("finds a lease by its work or its branch, and only in the repository that it stands in", async () => {
  const { json, ok, failure, env } = await setUp();
  const elsewhere = commandIn((await createRepository()).checkout, env);
  const theirs = await elsewhere.json("acquire", "--work", "login", "--branch", "fix/login");
  expect((await failure("finish", "login")).error.code).toBe("resource_not_found");
  const ours = await json("acquire", "--work", "login", "--branch", "fix/login");
  expect(await ok("path", "login")).toBe(`${ours.dir}\n`);
  await ok("finish", "fix/login");
  expect([existsSync(ours.dir), existsSync(theirs.dir)]).toEqual([false, true]);
});

it("refuses a name that is one lease's work and the start of another's ref", async () => {
  const { json, failure } = await setUp();
  const prefix = (await json("acquire")).ref.slice(0, 6);
  await json("acquire", "--work", prefix);
  expect((await failure("finish", prefix)).error.reason).toBe("ambiguous");
});

it("takes HEAD to be that of the worktree that it stands in, and refuses a clone's", async () => {
  const { root, checkout, env, json } = await setUp();
  const side = join(root, "side");
  await git(checkout, "worktree", "add", "-q", "-b", "side", side);
  await git(side, "commit", "-q", "--allow-empty", "-m", "Unpushed");
  const { dir } = await commandIn(side, env).json("acquire", "--base", "HEAD");
  expect(await git(dir, "rev-parse", "HEAD")).toBe(await git(side, "rev-parse", "HEAD"));
  await git(side, "fetch", "-q", ".", "HEAD");
  const fetched = await commandIn(side, env).json("acquire", "--base", "FETCH_HEAD");
  expect(fetched.data.commit).toBe(await git(side, "rev-parse", "HEAD"));
  const clone = await json("acquire", "--mode", "clone");
  expect((await commandIn(clone.dir, env).failure("acquire", "--base", "HEAD")).error.code).toBe("resource_invalid");
});
