import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { ownerOf, setUp } from "./harness.js";

describe("shared", () => {
  it("is the mode of a config that names none, and fast-forwards past an unrelated edit", async () => {
    const t = await setUp({ repository: { files: { g: "g\n" } }, config: { copy: [".env"], setup: "touch ran" } });
    await t.push({ f: "two\n" });
    const head = await t.push({ f: "three\n" });
    await sh(t.checkout, "echo mine > g");
    const workspace = await t.acquire(undefined);
    expect(workspace).toMatchObject({
      dir: t.checkout,
      summary: "main checkout, fast-forwarded 2 commit(s) to origin/main",
    });
    expect(workspace.data).toMatchObject({ updated: 2, behind: 0, dirty: true, commit: head });
    expect(await git(t.checkout, "status", "--porcelain")).toBe(" M g");
    expect(await t.finish()).toMatchObject({ fate: "released" });
    expect(await readFile(join(t.checkout, "g"), "utf8")).toBe("mine\n");
  });

  const HOSTILE =
    "git config merge.autoStash true; git config merge.ff false; git config branch.main.mergeOptions '--squash --autostash'";
  it.each([
    ["an edit in the way", "echo mine > f", "uncommitted changes to files the update touches"],
    [
      "an ignored file that upstream starts to track",
      "echo local.txt >> .git/info/exclude; echo mine > local.txt",
      "uncommitted changes to files the update touches",
    ],
    ["another branch", "git checkout -q -b feature", "on feature, not main"],
    ["commits of its own", "git commit -q --allow-empty -m mine", "main has commits origin/main doesn't"],
  ])("changes nothing, whatever the merge settings, with %s", async (_name, script, why) => {
    const t = await setUp();
    await t.push({ f: "two\n", "local.txt": "theirs\n" });
    await sh(t.checkout, `${HOSTILE}; ${script}`);
    const state = () =>
      sh(
        t.checkout,
        "git rev-parse HEAD; git status --porcelain --ignored; git stash list; cat f local.txt 2>/dev/null || true",
      );
    const before = await state();
    const workspace = await t.acquire("shared");
    expect(workspace.summary).toBe(`main checkout, 1 commit(s) behind origin/main: ${why}`);
    expect(workspace.data).toMatchObject({ updated: 0, behind: 1, stale: why });
    expect(t.log()).toContain(why);
    expect(await state()).toBe(before);
  });

  it("fast-forwards, and no more, whatever the merge settings", async () => {
    const t = await setUp();
    const head = await t.push({ f: "two\n" });
    await sh(t.checkout, HOSTILE);
    await t.acquire("shared");
    expect(await git(t.checkout, "rev-parse", "HEAD")).toBe(head);
  });

  it("only compares while another execution is using the checkout", async () => {
    const t = await setUp();
    await t.acquire("shared");
    await t.push({ f: "two\n" });
    const second = await t.acquire("shared", { owner: ownerOf("w2") });
    expect(second.summary).toBe(
      "main checkout, 1 commit(s) behind origin/main: another execution is using the checkout",
    );
    t.setStatus(ownerOf(), "failed");
    t.setStatus(ownerOf("w2"), "completed");
    expect((await t.acquire("shared", { owner: ownerOf("w3") })).data.updated).toBe(1);
  });

  it("works when the remote is unreachable, and when there is none", async () => {
    const t = await setUp();
    await git(t.checkout, "remote", "set-url", "origin", "http://user:hunter2@127.0.0.1:1/r.git");
    const unreachable = await t.acquire("shared");
    expect(unreachable.data.stale).toMatch(/^couldn't fetch: /);
    expect(JSON.stringify([unreachable, t.log()])).not.toContain("hunter2");
    await git(t.checkout, "remote", "remove", "origin");
    await commitFiles(t.checkout, { f: "local\n" });
    expect((await t.acquire("shared", { owner: ownerOf("w2") })).summary).toBe("main checkout, no remote named origin");
  });
});
