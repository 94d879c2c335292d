import { cp, mkdir, rename, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { commitFiles, createRepository, git, isRunning, sh, tempDir, writeFiles } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { describe, expect, it } from "vitest";
import { DAY_MS, setUp } from "../harness.js";
import { editRecord, expectNothingLeft, lease, namesIn, read, recordOf, rescuesIn, start } from "./world.js";

const adminOf = (world, { dir }) => join(world.checkout, ".git/worktrees", basename(dir));
const UNFINISHED = { state: "acquiring", handedOut: false };

/** What a process leaves that is killed just before it hands a worktree out. */
async function halfMade(world, name) {
  const w = await lease(world, "fresh", name);
  await editRecord(world, w, UNFINISHED);
  await sh(w.dir, `rm f "${adminOf(world, w)}/treelease-leased"`);
  return w;
}

describe("after a crash", () => {
  it("stops what still writes a half-made workspace, and clears it by reconcile or by the next acquisition", async () => {
    const world = await setUp();
    const [left, again] = [await halfMade(world, "left"), await halfMade(world, "again")];
    const writer = await start(left.dir, undefined, left.env);
    world.restart();
    await expect(world.provider.lookup({ ...left, config: world.configWith() })).rejects.toThrow(/no lease/);
    const next = await lease(world, "fresh", "again");
    expect([await read(next.dir, "f"), await pathExists(again.dir)]).toEqual(["one\n", false]);
    expect(await world.reconcile()).toMatchObject([{ ref: left.ref, fate: "removed", reason: "partial" }]);
    expect(await isRunning(writer.pid)).toBe(process.platform !== "linux");
    await world.finish(next.owner);
    await expectNothingLeft(world);
  });

  it("clears, deregisters and unleases a workspace whose creation failed", async () => {
    const world = await setUp();
    await sh(world.checkout, "printf '#!/bin/sh\\nexit 1' > .git/hooks/post-checkout; chmod +x .git/hooks/*");
    await expect(world.acquire("fresh")).rejects.toThrow(/hook/);
    await expectNothingLeft(world);
  });

  it("finishes a removal that was past its commit point, without a rescue of the half that is left", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const scratch = join(world.stateDir, "scratch", w.env.TREELEASE_LEASE);
    await mkdir(scratch, { recursive: true });
    await rename(w.dir, join(scratch, "tree"));
    await rm(join(scratch, "tree/f"));
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    expect([await rescuesIn(world), await namesIn(world.stateDir, "scratch")]).toEqual([[], []]);
    await expectNothingLeft(world);
  });

  it("does not take the refs of an unfinished rescue for a safe place", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const commit = await commitFiles(w.dir, { g: "mine\n" });
    await git(world.checkout, "update-ref", "refs/treelease/rescued/killed/head", commit);
    await editRecord(world, w, { rescuing: "killed" });
    const { rescueId } = await world.finish(w.owner);
    expect(await git(world.checkout, "for-each-ref", "--format=%(objectname) %(refname)", "refs/treelease")).toBe(
      `${commit} refs/treelease/rescued/${rescueId}/head`,
    );
  });

  it("retries a failed removal on every pass, also after a restart, and goes on with the others", async () => {
    const world = await setUp();
    const [stuck, other] = [await lease(world, "fresh", "stuck"), await lease(world, "fresh", "other")];
    const obstacle = join(world.stateDir, "scratch", stuck.env.TREELEASE_LEASE);
    await writeFile(obstacle, "");
    for (const { owner } of [stuck, other]) world.setStatus(owner, "completed");
    expect((await world.reconcile()).map(({ fate }) => fate).sort()).toEqual(["cleanup_failed", "removed"]);
    world.restart();
    expect(await world.reconcile({ background: true })).toMatchObject([{ ref: stuck.ref, fate: "cleanup_failed" }]);
    await rm(obstacle);
    expect(await world.reconcile({ background: true })).toMatchObject([{ fate: "removed", reason: "completed" }]);
    await expectNothingLeft(world);
  });

  it("lets several instances release the same leases, each once", async () => {
    const world = await setUp();
    const others = await Promise.all([0, 1, 2].map(() => setUp({ repo: world })));
    for (const name of ["a", "b", "c"]) {
      const w = await lease(world, "fresh", name);
      await writeFiles(w.dir, { notes: name });
      world.setStatus(w.owner, "completed");
    }
    await Promise.all(others.map((other) => other.reconcile(world.judge)));
    expect(await rescuesIn(world)).toHaveLength(3);
    await expectNothingLeft(world);
  });
});

describe("the ledger", () => {
  it("leaves damaged and newer records, and their workspaces, as they are, and hides no other lease", async () => {
    const world = await setUp();
    const damages = {
      empty: () => "",
      cut: (text) => text.slice(0, 200),
      misdirected: (text) => text.replace(/"dir":"[^"]*"/, `"dir":"${world.checkout}"`),
      newer: (text) => text.replace('"formatVersion":1', '"formatVersion":2'),
    };
    const bad = [];
    for (const [name, damage] of Object.entries(damages)) {
      const w = await lease(world, "fresh", name);
      const text = damage(await read(recordOf(world, w)));
      await writeFile(recordOf(world, w), text);
      expect(await world.finish(w.owner)).toMatchObject({ fate: "damaged" });
      await expect(lease(world, "fresh", name)).rejects.toThrow(name === "newer" ? /format 2/ : /damaged/);
      bad.push({ ...w, text });
    }
    const good = await lease(world, "fresh", "good");
    expect(await world.provider.list()).toMatchObject({ leases: [{ ref: good.ref }], damaged: { length: 4 } });
    world.setStatus(good.owner, "completed");
    world.advance(2 * DAY_MS);
    expect((await world.reconcile()).map(({ fate }) => fate)).toEqual(["removed", ...Array(4).fill("damaged")]);
    expect(await world.sweep()).toMatchObject({ removed: [], kept: { length: 4 } });
    for (const w of bad) expect([await read(recordOf(world, w)), await read(w.dir, "f")]).toEqual([w.text, "one\n"]);
  });

  it.each(["fresh", "clone"])("is not believed when an old copy calls a used %s workspace half made", async (mode) => {
    const world = await setUp();
    const w = await lease(world, mode);
    await writeFiles(w.dir, { notes: "mine\n" });
    await editRecord(world, w, UNFINISHED);
    expect(await world.reconcile()).toEqual([]);
    expect([await read((await lease(world, mode)).dir, "notes")]).toEqual(["mine\n"]);
  });

  it("can be lost without any work", async () => {
    const world = await setUp();
    const dirty = await lease(world, "fresh");
    await writeFiles(dirty.dir, { "scratch/notes": "mine\n" });
    const clean = await lease(world, "fresh", "clean");
    await rm(join(world.stateDir, "leases"), { recursive: true });
    world.restart();
    expect((await lease(world, "fresh")).dir).not.toBe(dirty.dir);
    await world.reconcile();
    expect(await world.sweep()).toMatchObject({ removed: [], kept: [] });
    world.advance(DAY_MS + 1000);
    expect(await world.sweep()).toMatchObject({ removed: [{ dir: clean.dir }], kept: [{ dir: dirty.dir }] });
    expect(await read(dirty.dir, "scratch/notes")).toBe("mine\n");
  });
});

describe("the state directory", () => {
  it("is the same through a link", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const link = join(await tempDir(), "link");
    await symlink(world.stateDir, link);
    const linked = await setUp({ repo: { ...world, stateDir: link } });
    linked.advance(2 * DAY_MS);
    expect(await linked.sweep(world.judge)).toMatchObject({ removed: [], kept: [] });
    expect((await lease(linked, "fresh")).dir).toBe(w.dir);
    expect(await linked.finish(w.owner)).toMatchObject({ fate: "removed" });
  });

  it.each([
    ["fresh", true],
    ["fresh", false],
    ["clone", true],
    ["clone", false],
  ])("can be moved with a %s workspace in use (a link at the old place: %s)", async (mode, hasLink) => {
    const repo = await createRepository();
    const w = await lease(await setUp({ repo }), mode);
    await writeFiles(w.dir, { notes: "mine\n" });
    const person = await start(w.dir);
    const stateDir = join(repo.root, "moved");
    await rename(repo.stateDir, stateDir);
    if (hasLink) await symlink(stateDir, repo.stateDir);
    const world = await setUp({ repo: { ...repo, stateDir } });
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", reason: "in_use" });
    await person.stop();
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    expect(await read((await rescuesIn(world))[0].dir, "files/notes")).toBe("mine\n");
    await expectNothingLeft(world);
  });

  it("gives a copy of itself no power over the original's workspaces", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const own = await start("/", undefined, w.env);
    await cp(world.stateDir, join(world.root, "copy"), { recursive: true });
    const copy = await setUp({ repo: { ...world, stateDir: join(world.root, "copy") } });
    expect(await copy.finish(w.owner)).toMatchObject({
      fate: "cleanup_failed",
      detail: expect.stringMatching(/outside this state/),
    });
    expect((await copy.sweep()).removed).toEqual([]);
    expect([await git(w.dir, "status", "--porcelain"), await isRunning(own.pid)]).toEqual(["", true]);
  });
});
