import { rm } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, makeHostile, sh, writeFiles } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { describe, expect, it } from "vitest";
import { DAY_MS, ownerOf, setUp } from "../harness.js";
import { expectNothingLeft, lease, read, rescuesIn, restore } from "./world.js";

describe("the owner's state", () => {
  it("removes nothing until the execution's processes are confirmed gone", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    world.setStatus(w.owner, "completed", "completed", false);
    world.advance(9 * DAY_MS);
    expect(await world.reconcile()).toEqual([]);
    expect(await world.sweep()).toMatchObject({ removed: [], kept: [] });
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed", reason: "completed" });
    await expectNothingLeft(world);
  });

  it.each(["work", "clone"])("retains a failed Work's %s workspace for its whole retention", async (mode) => {
    const world = await setUp({ config: { retainFailedSeconds: 600 } });
    const w = await lease(world, mode);
    expect(await world.finish(w.owner, "failed", "running")).toMatchObject({ fate: "live" });
    const { until } = await world.finish(w.owner, "failed");
    world.advance(500_000);
    world.restart();
    expect(await world.reconcile()).toMatchObject([{ fate: "retained", reason: "failed", until }]);
    world.advance(100_000);
    expect(await world.reconcile()).toMatchObject([{ fate: "removed", reason: "expired" }]);
    await expectNothingLeft(world);
  });

  it("retains an unknown owner's workspace, revives it when the owner is back, and expires it otherwise", async () => {
    const world = await setUp();
    const [back, gone] = [await lease(world, "fresh", "back"), await lease(world, "fresh", "gone")];
    await writeFiles(gone.dir, { notes: "mine\n" });
    for (const { owner } of [back, gone]) world.setStatus(owner, undefined);
    expect((await world.reconcile()).map(({ reason }) => reason)).toEqual(["owner_unknown", "owner_unknown"]);
    world.setStatus(back.owner, "running");
    world.advance(DAY_MS);
    expect(await world.reconcile()).toMatchObject([{ ref: gone.ref, fate: "removed", rescueId: expect.any(String) }]);
    expect(await world.leases()).toMatchObject([{ ref: back.ref, state: "active", expiresAt: undefined }]);
  });

  it("waits for an earlier attempt, which also speaks for a Work whose last attempt is forgotten", async () => {
    const world = await setUp();
    const [first, second] = [ownerOf("w", "e1"), ownerOf("w", "e2")];
    for (const owner of [first, second]) await world.acquire("work", { owner });
    expect(await world.finish(second)).toMatchObject({ fate: "live" });
    world.setStatus(first, "failed", "running");
    world.setStatus(second, undefined);
    expect(await world.reconcile()).toEqual([]);
    expect(await world.finish(second)).toMatchObject({ fate: "removed" });
  });

  it("takes a status that throws for live, and still judges the others", async () => {
    const world = await setUp({ config: { retainFailedSeconds: 0 } });
    const [silent, done] = [await lease(world, "fresh", "silent"), await lease(world, "fresh", "done")];
    await world.finish(silent.owner, "failed");
    world.setStatus(done.owner, "completed", "completed");
    const status = (owner) => {
      if (owner.workId === "silent") throw new Error("The database is away.");
      return world.judge.status(owner);
    };
    world.advance(2 * DAY_MS);
    await world.reconcile({ status });
    await world.sweep({ status });
    expect([await pathExists(silent.dir), await pathExists(done.dir)]).toEqual([true, false]);
  });

  it("is the word of one judge alone", async () => {
    const world = await setUp({ config: { retainFailedSeconds: 0 } });
    const w = await lease(world, "fresh");
    world.advance(2 * DAY_MS);
    for (const answer of [undefined, { execution: "completed", work: "completed", excluded: true }]) {
      const other = { statusId: "journal", status: async () => answer };
      expect(await world.reconcile(other)).toEqual([]);
      expect(await world.sweep(other)).toMatchObject({ removed: [], kept: [] });
    }
    expect(await world.leases()).toMatchObject([{ state: "active" }]);
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
  });

  it("retains a workspace whose setup failed, although its execution succeeded", async () => {
    const world = await setUp({ config: { setup: "false" } });
    await expect(world.acquire("fresh")).rejects.toMatchObject({ code: "resource_setup" });
    expect(await world.finish()).toMatchObject({ fate: "retained", reason: "setup_failed" });
  });

  it("drops a shared lease, and touches nothing in the checkout", async () => {
    const world = await setUp({ config: { teardown: "rm f" } });
    const w = await lease(world, "shared");
    await writeFiles(w.dir, { f: "edit\n" });
    expect(await world.finish(w.owner, "failed")).toMatchObject({ fate: "released" });
    expect(await read(world.checkout, "f")).toBe("edit\n");
    await expectNothingLeft(world);
  });
});

describe("unsaved work", () => {
  it("keeps its workspace under onUnsaved: keep, until it is saved", async () => {
    const world = await setUp({ config: { onUnsaved: "keep" } });
    const w = await lease(world, "work");
    await writeFiles(w.dir, { notes: "mine\n" });
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", reason: "unsaved" });
    expect(await world.leases()).toMatchObject([{ kept: true, unsaved: { state: "unsaved", detail: "1 file" } }]);
    await commitFiles(w.dir, {});
    expect(await world.reconcile({ background: true })).toMatchObject([{ fate: "kept" }]);
    world.advance(600_000);
    expect(await world.reconcile({ background: true })).toMatchObject([{ fate: "removed" }]);
    expect(await git(world.checkout, "show", `${w.data.branch}:notes`)).toBe("mine");
  });

  it("goes under onUnsaved: discard, unless the workspace cannot be read", async () => {
    const world = await setUp({ config: { onUnsaved: "discard" } });
    const [w, broken] = [await lease(world, "fresh"), await lease(world, "fresh", "broken")];
    await writeFiles(w.dir, { notes: "mine\n" });
    await rm(join(broken.dir, ".git"));
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    expect(await world.finish(broken.owner)).toMatchObject({ fate: "kept", reason: "unknown" });
    expect(await rescuesIn(world)).toEqual([]);
  });

  it("keeps its workspace past rescue.maxBytes, and leaves no part of a rescue", async () => {
    const world = await setUp({ config: { rescue: { maxBytes: 1000 } } });
    const [large, small] = [await lease(world, "fresh", "large"), await lease(world, "fresh", "small")];
    await commitFiles(large.dir, { g: "committed\n" });
    await writeFiles(large.dir, { notes: "x".repeat(1001) });
    await writeFiles(small.dir, { notes: "x".repeat(1000) });
    expect(await world.finish(large.owner)).toMatchObject({
      fate: "kept",
      detail: expect.stringMatching(/rescue may take/),
    });
    expect(await git(world.checkout, "for-each-ref", "refs/treelease")).toBe("");
    expect(await world.finish(small.owner)).toMatchObject({ fate: "removed" });
    expect(await rescuesIn(world)).toMatchObject([{ ref: small.ref, bytes: 1000 }]);
    expect(await read(large.dir, "notes")).toHaveLength(1001);
  });

  it("is an edited copy, also after another acquisition, but no untouched copy or setup output", async () => {
    const world = await setUp({ config: { copy: [".env"], setup: "mkdir scratch; echo built > scratch/out" } });
    await writeFiles(world.checkout, { ".env": "A=1\n" });
    const [edited, twin] = [await lease(world, "work", "edited"), await lease(world, "work", "twin")];
    await writeFiles(edited.dir, { ".env": "A=mine\n" });
    await writeFiles(twin.dir, { "node_modules/a/index.js": "" });
    await writeFiles(world.checkout, { ".env": "A=2\n" });
    await lease(world, "work", "edited");
    for (const { owner } of [edited, twin]) await world.finish(owner);
    const [rescue, ...others] = await rescuesIn(world);
    expect([rescue.detail, await read(rescue.dir, "files/.env"), others]).toEqual(["1 file", "A=mine\n", []]);
    await expectNothingLeft(world);
  });

  it("is a commit that only the admin directory of a deleted workspace still names", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const commit = await commitFiles(w.dir, { g: "mine\n" });
    await rm(w.dir, { recursive: true });
    const { rescueId } = await world.finish(w.owner);
    await git(world.checkout, "gc", "-q", "--prune=now");
    const restored = await restore(world, rescueId);
    expect([await git(restored.dir, "rev-parse", "HEAD"), await read(restored.dir, "g")]).toEqual([commit, "mine\n"]);
  });

  it.each([
    ["fresh", "git fetch -q origin pull/7/head; git checkout -q FETCH_HEAD", "git push -q origin :refs/pull/7/head"],
    ["clone", "git tag -a -m one v1; git tag v2; git push -q --tags", "git tag -fa -m two v1"],
  ])("is not what the remote has under a ref that a %s workspace does not track", async (mode, publish, diverge) => {
    const world = await setUp();
    await sh(world.checkout, "git push -q origin $(git commit-tree -p HEAD -m pr HEAD^{tree}):refs/pull/7/head");
    const [clean, twin] = [await lease(world, mode, "clean"), await lease(world, mode, "twin")];
    await sh(clean.dir, publish);
    const { fate, rescueId } = await world.finish(clean.owner);
    expect([fate, rescueId]).toEqual(["removed", undefined]);
    await sh(twin.dir, mode === "fresh" ? `${publish}; ${diverge}` : diverge);
    expect((await world.finish(twin.owner)).rescueId).toBeDefined();
  });

  it("is not what the remote has, also where a teardown waits for that answer", async () => {
    const world = await setUp({ config: { onUnsaved: "keep", setup: "true", teardown: "true" } });
    const w = await lease(world, "fresh");
    await commitFiles(w.dir, { g: "1\n" });
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept" });
    await git(w.dir, "push", "-q", "origin", "HEAD:refs/pull/7/head");
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
  });

  it("is rescued when the remote cannot be asked", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    await commitFiles(w.dir, { g: "1\n" });
    await git(w.dir, "push", "-q", "origin", "HEAD:refs/pull/7/head");
    await rm(world.remote, { recursive: true });
    expect((await world.finish(w.owner)).rescueId).toBeDefined();
  });

  it("is not what was pushed and squash-merged, and whose branch is deleted", async () => {
    const world = await setUp();
    const all = [];
    for (const mode of ["fresh", "work", "clone"]) {
      for (const name of [mode, `${mode}-swept`]) {
        const w = await lease(world, mode, name);
        await commitFiles(w.dir, { [name]: "1\n" });
        await commitFiles(w.dir, { [name]: "2\n" });
        await sh(w.dir, `git push -q origin HEAD:refs/heads/pr; git push -q origin :pr`);
        all.push({ ...w, name });
      }
    }
    const unmerged = await lease(world, "work", "unmerged");
    await commitFiles(unmerged.dir, { unmerged: "1\n" });
    for (const { name } of all) await world.push({ [name]: "2\n" });
    await git(world.checkout, "fetch", "-q", "--prune");
    for (const { owner, name } of all) await world.finish(owner, name.endsWith("swept") ? "failed" : "completed");
    await world.finish(unmerged.owner, "failed");
    expect((await world.sweep()).removed).toHaveLength(3);
    expect(await world.leases()).toMatchObject([{ ref: unmerged.ref }]);
    expect(await rescuesIn(world)).toEqual([]);
  });
});

describe("a clone's branch", () => {
  it("is saved in the checkout, beside a branch of that name that has moved on", async () => {
    const world = await setUp();
    const [plain, clashing] = [await lease(world, "clone", "plain"), await lease(world, "clone", "clashing")];
    const commits = [await commitFiles(plain.dir, { g: "1\n" }), await commitFiles(clashing.dir, { g: "2\n" })];
    const theirs = await commitFiles(world.checkout, { g: "3\n" });
    await git(world.checkout, "branch", clashing.data.branch);
    for (const { owner } of [plain, clashing]) expect(await world.finish(owner)).toMatchObject({ fate: "removed" });
    const names = [plain.data.branch, `${clashing.data.branch}-${clashing.ref}`, clashing.data.branch];
    expect((await git(world.checkout, "rev-parse", ...names)).split("\n")).toEqual([...commits, theirs]);
    expect(await rescuesIn(world)).toEqual([]);
  });

  it("is saved without a new commit, if the branch that it was copied from is gone", async () => {
    const world = await setUp();
    const commit = await git(world.checkout, "commit-tree", "-p", "HEAD", "-m", "local", "HEAD^{tree}");
    await git(world.checkout, "branch", "topic", commit);
    const w = await lease(world, "clone", "w1", { params: { branch: "topic" } });
    await sh(world.checkout, "git branch -qD topic; git prune");
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    expect(await git(world.checkout, "rev-parse", "topic")).toBe(commit);
  });

  it("keeps the clone while it cannot be saved, and is tried again after a restart", async () => {
    const world = await setUp();
    const w = await lease(world, "clone");
    const commit = await commitFiles(w.dir, { g: "1\n" });
    await git(world.checkout, "branch", "agent");
    expect(await world.finish(w.owner)).toMatchObject({
      fate: "cleanup_failed",
      detail: expect.stringMatching(/Could not save/),
    });
    world.restart();
    expect(await world.sweep()).toMatchObject({ removed: [], kept: [] });
    expect(await world.leases()).toMatchObject([{ state: "cleanup_failed" }]);
    await git(world.checkout, "branch", "-D", "agent");
    expect(await world.reconcile({ background: true })).toMatchObject([{ fate: "removed" }]);
    expect(await git(world.checkout, "rev-parse", w.data.branch)).toBe(commit);
  });
});

it("runs nothing of a hostile clone's: not to reuse, list, sweep, save, rescue or restore it", async () => {
  const world = await setUp();
  const w = await lease(world, "clone", "w1", { sandboxed: true });
  const commit = await commitFiles(w.dir, { g: "1\n" });
  const hostile = await makeHostile(w.dir, { checkout: world.checkout });
  await git(w.dir, "status");
  expect(await hostile.sprung()).toContain("fsmonitor");

  expect((await lease(world, "clone", "w1", { sandboxed: true })).data.reused).toBe(true);
  await world.provider.list({ inspect: true });
  await world.provider.changes(w.ref, { patch: true });
  await world.finish(w.owner, "failed");
  expect((await world.sweep()).kept).toMatchObject([{ why: "uncommitted" }]);
  const { rescueId } = await world.finish(w.owner);
  const restored = await restore(world, rescueId);
  await git(restored.dir, "status");
  expect(await hostile.sprung()).toEqual([]);
  expect([await git(world.checkout, "rev-parse", w.data.branch), await read(restored.dir, "f")]).toEqual([
    commit,
    "ONE\n",
  ]);
});
