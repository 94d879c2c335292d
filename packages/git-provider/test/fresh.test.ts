import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { git, sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { DAY_MS, ownerOf, setUp } from "./harness.js";

describe("fresh", () => {
  it("starts detached at the remote's head, and leaves the checkout where it is", async () => {
    const t = await setUp();
    const before = await git(t.checkout, "rev-parse", "HEAD");
    const head = await t.push({ f: "two\n" });
    const workspace = await t.acquire("fresh");
    expect(workspace.summary).toBe(`fresh worktree at origin/main ${head.slice(0, 7)}`);
    expect(workspace.data).toMatchObject({ commit: head, method: "checkout", fetched: true });
    expect(await git(workspace.dir, "status", "--porcelain=v2", "--branch")).toBe(
      `# branch.oid ${head}\n# branch.head (detached)`,
    );
    expect(await readFile(join(workspace.dir, "f"), "utf8")).toBe("two\n");
    expect(await git(t.checkout, "rev-parse", "HEAD")).toBe(before);
    expect(await git(t.checkout, "worktree", "list", "--porcelain")).toMatch(/detached\nlocked leased by Treelease/);
    expect(existsSync(join(t.checkout, ".git", "FETCH_HEAD"))).toBe(false);
  });

  it("gives eight concurrent requests of four executions four workspaces", async () => {
    const t = await setUp();
    const all = await Promise.all(
      [0, 0, 1, 1, 2, 2, 3, 3].map((n) => t.acquire("fresh", { owner: ownerOf("w", `e${n}`) })),
    );
    expect(new Set(all.map(({ dir }) => dir)).size).toBe(4);
    expect(new Set(all.map(({ env }) => env.TREELEASE_PORT)).size).toBe(4);
    expect(all[0].ref).toBe(all[1].ref);
    expect(await t.leases()).toHaveLength(4);
  });

  it("finds a lease again after a restart, for its owner alone", async () => {
    const t = await setUp();
    const workspace = await t.acquire("fresh");
    await t.push({ f: "two\n" });
    t.restart();
    const lookup = (owner, ref = workspace.ref) => t.provider.lookup({ owner, ref, config: t.configWith() });
    expect(await lookup(ownerOf())).toEqual(workspace);
    expect(await t.acquire("fresh")).toMatchObject({
      ref: workspace.ref,
      dir: workspace.dir,
      data: { commit: workspace.data.commit },
    });
    for (const refused of [
      () => lookup(ownerOf("w1", "e2")),
      () => lookup(ownerOf("w1", "e1", "other")),
      () => lookup(ownerOf(), "../x"),
    ]) {
      await expect(refused()).rejects.toMatchObject({ code: "resource_not_found" });
    }
  });

  it.each(["completed", "waiting", "handoff"])(
    "is removed and unregistered once its execution is %s",
    async (outcome) => {
      const t = await setUp({ config: { warm: { spares: 0 } } });
      const { dir } = await t.acquire("fresh");
      t.setStatus(ownerOf(), outcome, "running", false);
      expect(await t.reconcile()).toEqual([]);
      expect(await t.finish(ownerOf(), outcome, "running")).toMatchObject({ fate: "removed", reason: outcome });
      expect(existsSync(dir)).toBe(false);
      expect(await git(t.checkout, "worktree", "list")).not.toContain(dir);
      for (const folder of ["workspaces", "scratch", "ports", "locks/room"])
        expect(await readdir(join(t.stateDir, folder))).toEqual([]);
    },
  );

  it("is retained for a day after a failure, then removed", async () => {
    const t = await setUp();
    const { dir } = await t.acquire("fresh");
    expect(await t.finish(ownerOf(), "failed")).toMatchObject({
      fate: "retained",
      reason: "failed",
      until: expect.any(String),
    });
    t.advance(DAY_MS - 60_000);
    expect(await t.reconcile()).toMatchObject([{ fate: "retained" }]);
    expect(existsSync(dir)).toBe(true);
    t.advance(61_000);
    expect(await t.reconcile()).toMatchObject([{ fate: "removed", reason: "expired" }]);
    expect(existsSync(dir)).toBe(false);
  });

  it("fails when the fetch does, unless the request says try or never", async () => {
    const t = await setUp();
    await git(t.checkout, "remote", "set-url", "origin", join(t.root, "gone"));
    await expect(t.acquire("fresh")).rejects.toMatchObject({
      code: "resource_unavailable",
      permanent: false,
      reason: "fetch_failed",
    });
    expect(await t.leases()).toEqual([]);
    const tried = await t.acquire("fresh", { params: { fetch: "try" } });
    expect(tried.data).toMatchObject({ fetched: false, stale: expect.stringMatching(/^couldn't fetch: /) });
    const never = await t.acquire("fresh", { owner: ownerOf("w2"), params: { fetch: "never" } });
    expect(never.summary).toContain("not fetched");
  });

  it("starts at the remote's head although a killed git left the tracking ref locked, and leaves that lock", async () => {
    const t = await setUp();
    const head = await t.push({ f: "two\n" });
    await sh(t.checkout, "touch .git/refs/remotes/origin/main.lock");
    expect((await t.acquire("fresh")).data).toMatchObject({ commit: head, fetched: true });
    expect(existsSync(join(t.checkout, ".git/refs/remotes/origin/main.lock"))).toBe(true);
  });

  it("starts at any base: a branch, a tag, a commit or a pull request's ref", async () => {
    const t = await setUp();
    const first = await git(t.checkout, "rev-parse", "HEAD");
    const [topic, tagged, pull, hidden] = [
      await t.push({ a: "1" }, "topic"),
      await t.push({ b: "1" }, "t"),
      await t.push({ c: "1" }, "p"),
      await t.push({ d: "1" }, "h"),
    ];
    await sh(
      t.remote,
      "git tag -a -m v1 v1 t; git update-ref refs/pull/7/head p; git branch -D t p; git tag both topic; git branch both topic",
    );
    await git(t.checkout, "branch", "only-here");
    const bases = {
      topic,
      "origin/topic": topic,
      v1: tagged,
      "refs/pull/7/head": pull,
      [hidden]: hidden,
      [first.slice(0, 8)]: first,
      "only-here": first,
      HEAD: first,
    };
    for (const [base, commit] of Object.entries(bases)) {
      const { dir } = await t.acquire("fresh", { owner: ownerOf(base), params: { base } });
      expect(await git(dir, "rev-parse", "HEAD"), base).toBe(commit);
    }
    for (const base of ["nowhere", "both", "--upload-pack=x", "a b"]) {
      await expect(t.acquire("fresh", { params: { base } }), base).rejects.toMatchObject({
        code: "resource_invalid",
        permanent: true,
      });
    }
  });
});
