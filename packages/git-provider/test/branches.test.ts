import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { ownerOf, setUp } from "./harness.js";

describe.each([
  ["work", "worktree"],
  ["clone", "clone"],
])("%s", (mode, noun) => {
  it("starts a new branch at the remote's base, and a plain push never lands on it", async () => {
    const t = await setUp();
    const head = await t.push({ f: "two\n" });
    await git(t.checkout, "config", "branch.autoSetupMerge", "always");
    const { dir, data } = await t.acquire(mode);
    expect(data).toMatchObject({ branch: "agent/work-w1", commit: head });
    expect(await git(dir, "status", "--porcelain")).toBe("");
    await commitFiles(dir, { mine: "1" });
    await sh(dir, "git -c push.default=upstream push -q || true");
    expect(await git(t.remote, "rev-parse", "main")).toBe(head);
  });

  it("is reused by the next attempt without a reset, and keeps its branch when the Work completes", async () => {
    const t = await setUp({ config: { copy: [".env"] } });
    await sh(t.checkout, "echo A=1 > .env");
    const first = await t.acquire(mode);
    const commit = await commitFiles(first.dir, { mine: "1" });
    await sh(first.dir, "echo edit > f");
    expect(await t.finish(ownerOf(), "failed", "running")).toMatchObject({ fate: "live" });
    await t.push({ f: "two\n" });
    await sh(t.checkout, "echo B=2 >> .env");

    const second = await t.acquire(mode, { owner: ownerOf("w1", "e2") });
    expect(second).toMatchObject({
      ref: first.ref,
      dir: first.dir,
      summary: `${noun} on branch agent/work-w1, reused`,
      data: { inherited: 1 },
    });
    expect(second.env.TREELEASE_PORT).toBe(first.env.TREELEASE_PORT);
    expect(await sh(first.dir, "git rev-parse HEAD; cat f .env")).toBe(`${commit}\nedit\nA=1\nB=2`);
    await git(first.dir, "checkout", "f");
    const fate = await t.finish(ownerOf("w1", "e2"));
    expect([fate.fate, fate.rescueId]).toEqual(["removed", undefined]);
    expect(fate.detail).toBe(mode === "clone" ? "Its commits are on the checkout's branch agent/work-w1." : undefined);
    expect(await git(t.checkout, "rev-parse", "agent/work-w1")).toBe(commit);
  });

  it("checks out a local branch, and tracks one that only the configured remote has", async () => {
    const t = await setUp({ config: { remote: "upstream" } });
    await git(t.checkout, "remote", "rename", "origin", "upstream");
    const local = await sh(
      t.checkout,
      "git checkout -q -b mine; git commit -q --allow-empty -m x; git checkout -q main; git rev-parse mine",
    );
    const remote = await t.push({ g: "1" }, "fix/login");
    expect((await t.acquire(mode, { params: { branch: "mine" } })).data.commit).toBe(local);
    const { dir } = await t.acquire(mode, { owner: ownerOf("w2"), params: { branch: "fix/login" } });
    expect(await sh(dir, "git rev-parse HEAD; git rev-parse --abbrev-ref HEAD @{u}")).toBe(
      `${remote}\nfix/login\nupstream/fix/login`,
    );
  });

  it("starts anew when the remote has deleted a branch that the checkout still tracks", async () => {
    const t = await setUp();
    const merged = await t.push({ g: "1" }, "fix/login");
    await git(t.checkout, "fetch", "-q");
    await git(t.remote, "branch", "-D", "fix/login");
    const head = await t.push({ g: "1", h: "2" });
    expect((await t.acquire(mode, { params: { branch: "fix/login" } })).data.commit).toBe(head);
    expect(await git(t.checkout, "rev-parse", "origin/fix/login")).toBe(merged);
  });

  it("counts steps back from the remote's meaning of a base, and says when a branch overrides one", async () => {
    const t = await setUp();
    const wanted = await t.push({ f: "two\n" });
    await t.push({ f: "three\n" });
    expect((await t.acquire(mode, { params: { base: "main~1" } })).data).toMatchObject({
      commit: wanted,
      base: "origin/main~1",
    });
    const own = await t.push({ g: "1" }, "topic");
    const { data } = await t.acquire(mode, { owner: ownerOf("w2"), params: { branch: "topic", base: "main" } });
    expect(data.commit).toBe(own);
    expect(t.log()).toMatch(/topic exists.*does not start from main/);
  });

  it("takes over a failed Work's workspace where it is, and refuses a live one's by name", async () => {
    const t = await setUp();
    const params = { branch: "fix/login" };
    const old = await t.acquire(mode, { params });
    const commit = await commitFiles(old.dir, { mine: "1" });
    await sh(old.dir, "echo edit > f");
    await expect(t.acquire(mode, { owner: ownerOf("w2"), params })).rejects.toThrow(/Work w1 .* live/);
    await t.finish(ownerOf(), "failed");
    await expect(t.acquire(mode, { owner: ownerOf("w2", "e1", "other"), params })).rejects.toThrow(/across scopes/);

    const next = await t.acquire(mode, { owner: ownerOf("w2"), params });
    expect(next).toMatchObject({ dir: old.dir, data: { method: "taken_over", takenOverFrom: old.ref, inherited: 1 } });
    expect(await sh(next.dir, "git rev-parse HEAD; cat f")).toBe(`${commit}\nedit`);
    expect(await t.leases()).toMatchObject([{ ref: next.ref, state: "active", owner: { workId: "w2" } }]);
    await expect(t.provider.lookup({ owner: ownerOf(), ref: old.ref, config: t.configWith() })).rejects.toMatchObject({
      code: "resource_not_found",
    });
  });

  it("gives a contested branch to exactly one Work", async () => {
    const t = await setUp();
    const results = await Promise.allSettled(
      ["a", "b", "c"].map((id) => t.acquire(mode, { owner: ownerOf(id), params: { branch: "one" } })),
    );
    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected", "rejected"]);
  });

  it("names the branch that blocks its own, permanently", async () => {
    const t = await setUp();
    await git(t.checkout, "branch", "agent");
    await expect(t.acquire(mode)).rejects.toMatchObject({
      permanent: true,
      message: expect.stringContaining("beside the branch agent."),
    });
    expect(await t.leases()).toEqual([]);
  });

  it("refuses to make a branch that would hide one of the remote's", async () => {
    const t = await setUp();
    await expect(t.acquire(mode, { params: { branch: "origin/main" } })).rejects.toThrow(/would hide/);
    expect(await git(t.checkout, "for-each-ref", "refs/heads/origin")).toBe("");
  });

  it("gives any ids branches of their own", async () => {
    const t = await setUp({ config: { branchTemplate: "{scope}/{work}" } });
    const ids = ["a b", "a/b", "a-b", "--force", "x\ny'\"$(touch pwned)", "課題", "..", "x.lock", "y".repeat(900)];
    const all = await Promise.all(ids.map((id) => t.acquire(mode, { owner: ownerOf(id) })));
    const branches = await Promise.all(all.map(({ dir }) => git(dir, "symbolic-ref", "--short", "HEAD")));
    expect(new Set(branches).size).toBe(ids.length);
    expect(branches[2]).toBe("s/a-b");
  });

  it("starts from what the checkout has when the remote is down", async () => {
    const t = await setUp();
    await git(t.checkout, "remote", "set-url", "origin", join(t.root, "gone"));
    expect((await t.acquire(mode)).data).toMatchObject({ fetched: false, base: "origin/main" });
  });
});

describe("work", () => {
  it("refuses a branch that is checked out, or being rebased, anywhere else", async () => {
    const t = await setUp();
    await expect(t.acquire("work", { params: { branch: "main" } })).rejects.toThrow(
      `already checked out at '${t.checkout}'`,
    );
    await sh(
      t.checkout,
      "git worktree add -q -b side ../side; cd ../side; git commit -q --allow-empty -m x; git rebase -q --exec false HEAD~1 || true",
    );
    await expect(t.acquire("work", { params: { branch: "side" } })).rejects.toThrow(
      `already checked out at '${join(t.root, "side")}'`,
    );
  });

  it("leaves nothing when a longer branch blocks its own", async () => {
    const t = await setUp();
    await git(t.checkout, "branch", "fix/login");
    await expect(t.acquire("work", { params: { branch: "fix" } })).rejects.toMatchObject({ permanent: true });
    expect([await t.leases(), existsSync(join(t.checkout, ".git", "worktrees"))]).toEqual([[], false]);
  });

  it("makes a new workspace on the same branch when its directory was deleted", async () => {
    const t = await setUp();
    const { dir } = await t.acquire("work");
    await commitFiles(dir, { mine: "kept" });
    await sh(t.root, `rm -rf '${dir}'`);
    const again = await t.acquire("work");
    expect(again.dir).not.toBe(dir);
    expect(await readFile(join(again.dir, "mine"), "utf8")).toBe("kept");
  });
});
