import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, holdsContent, PLANTERS, sh, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import {
  describeChanges,
  dropSaved,
  exportSaved,
  exportUnsaved,
  parseSavedWork,
  restoreSaved,
  saveBranch,
} from "../../src/unsaved/index.js";
import { createWorkspace, hasLfs, KINDS } from "./workspace.js";

const lfs = await hasLfs();
const rescuedRefs = (w) => git(w.checkout, "for-each-ref", "refs/treelease");

describe.each(KINDS)("the rescue of a %s", (kind) => {
  it("keeps files private and out of the object store", async () => {
    const w = await createWorkspace(kind);
    await commitFiles(w.dir, { a: "1" });
    await writeFiles(w.dir, { ".env": "secret-1", "scratch/n": "note" });
    expect(await w.save()).toMatchObject({ files: 2, commits: 1, bytes: 12 });
    expect(await readFile(join(w.place.filesDir, "files/.env"), "utf8")).toBe("secret-1");
    expect(await sh(w.place.filesDir, "find . -perm -040 -o -perm -004")).toBe("");
    expect(await holdsContent("secret-1", w.survivor)).toBe(false);
  });

  it("leaves nothing when it is too large, or when its refs cannot be written", async () => {
    const w = await createWorkspace(kind);
    await commitFiles(w.dir, { a: "1" });
    await writeFiles(w.dir, { big: "x".repeat(100) });
    await expect(w.save({ maxBytes: 99 })).rejects.toMatchObject({ code: "resource_exhausted" });
    await git(w.checkout, "update-ref", "refs/treelease/rescued", "HEAD");
    await expect(w.save()).rejects.toThrow(/refs\/treelease\/rescued/);
    await git(w.checkout, "update-ref", "-d", "refs/treelease/rescued");
    expect(await sh(w.root, "ls -A rescues")).toBe("");
    expect(await rescuedRefs(w)).toBe("");
    expect(await w.save({ maxBytes: 100 })).toMatchObject({ bytes: 100 });
  });

  it("can be run again after a kill, and loses nothing of the first attempt", async () => {
    const w = await createWorkspace(kind);
    await PLANTERS["a commit that HEAD has left"].plant(w.dir, "left-1");
    await writeFiles(w.dir, { first: "first-1", second: "2" });
    const saved = await w.save();
    await writeFiles(w.survivor, { [`${w.place.refPrefix}head.lock`]: "" });
    expect(await w.save()).toEqual(saved);
    await writeFiles(w.root, { "w/first": null, "rescues/one.partial/files/second": "half" });
    expect(await w.save()).toMatchObject({ files: 1, commits: 1 });
    expect(await holdsContent("first-1", w.place.filesDir)).toBe(true);
    await dropSaved(saved, w.place);
    expect([await rescuedRefs(w), await sh(w.root, "ls -A rescues")]).toEqual(["", ""]);
  });

  it("is exported as a bundle and files, before or after it is saved", async () => {
    const w = await createWorkspace(kind);
    const head = await commitFiles(w.dir, { a: "1" });
    await writeFiles(w.dir, { note: "kept" });
    const exports = [
      await exportUnsaved(w.tree, await w.unsaved(), { toDir: join(w.root, "before") }),
      await exportSaved(await w.save(), { ...w.place, toDir: join(w.root, "after") }),
    ];
    for (const { dir, bundle } of exports) {
      await sh(w.root, `git clone -q remote.git "${dir}-clone"; git -C "${dir}-clone" pull -q "${bundle}"`);
      expect(await git(`${dir}-clone`, "rev-parse", "HEAD")).toBe(head);
      expect(await readFile(join(dir, "files/note"), "utf8")).toBe("kept");
    }
    await expect(exportUnsaved(w.tree, await w.unsaved(), { toDir: w.checkout })).rejects.toThrow(/not empty/);
  });

  it("describes changes as paths and as a patch that applies, without ignored files", async () => {
    const w = await createWorkspace(kind, { files: { gone: "1\n" } });
    await commitFiles(w.dir, { committed: "1\n" });
    await writeFiles(w.dir, {
      f: "edit\n",
      gone: null,
      "new file": "\0binary",
      ".env": "secret-1",
      "node_modules/x": "1",
    });
    await sh(w.dir, "echo 1 > staged; git add staged; printf 'caf\\351\\n' > latin");
    const objects = await git(w.dir, "count-objects");
    const { paths, commits, patch } = await describeChanges(w.tree, { ...w.criteria, patch: true });
    expect(await git(w.dir, "count-objects")).toBe(objects);
    expect(commits).toBe(1);
    expect(paths.map(({ path, status }) => `${status} ${path}`)).toEqual([
      "ignored .env",
      "added committed",
      "modified f",
      "deleted gone",
      "untracked latin",
      "untracked new file",
      "added staged",
    ]);
    await writeFiles(w.root, { patch });
    await git(w.checkout, "apply", "../patch");
    expect(await sh(w.root, "diff -rq -x .git r w || true")).toBe("Only in w: .env\nOnly in w: node_modules");
    const limited = describeChanges(w.tree, { ...w.criteria, patch: true, maxPatchBytes: 100 });
    await expect(limited).rejects.toMatchObject({ reason: "patch_too_large" });
  });
});

describe("restoring", () => {
  it("never writes or deletes through a link", async () => {
    const w = await createWorkspace("worktree", { files: { "lib/a": "1" } });
    await writeFiles(w.dir, { "lib/a": null, "scratch/a": "mine", ".env": "mine" });
    const saved = await w.save();
    const restored = await w.addTree("restored");
    await writeFiles(w.root, { "outside/a": "theirs" });
    await sh(restored.dir, "rm -r lib; ln -s ../outside lib; ln -s ../outside scratch; ln -s ../outside/a .env");
    await restoreSaved(restored, saved, w.place);
    expect(await sh(w.root, "cat outside/* restored/scratch/a restored/.env")).toBe("theirsminemine");
  });

  it("lets a paused rebase go on", async () => {
    const w = await createWorkspace("worktree");
    await PLANTERS["a paused rebase"].plant(w.dir, "theirs");
    const saved = await w.save();
    const restored = await w.addTree("restored", saved.head);
    await restoreSaved(restored, saved, w.place);
    await sh(restored.dir, "echo both > f; git add f; GIT_EDITOR=true git rebase --continue");
    expect(await git(restored.dir, "log", "-2", "--format=%s")).toBe("Ours\nTheirs");
  });

  it("refuses a manifest that is newer or leads outside, and a prefix that is not ours", async () => {
    const w = await createWorkspace("worktree");
    await writeFiles(w.dir, { a: "1" });
    const saved = await w.save();
    const manifest = JSON.parse(await readFile(join(w.place.filesDir, "manifest.json"), "utf8"));
    for (const [change, reason] of [
      [{ formatVersion: 2 }, "record_newer"],
      [{ deleted: ["../r/f"] }, "record_damaged"],
    ]) {
      await writeFiles(w.place.filesDir, { "manifest.json": JSON.stringify({ ...manifest, ...change }) });
      await expect(restoreSaved(w.tree, saved, w.place)).rejects.toMatchObject({ reason });
    }
    for (const refPrefix of ["refs/heads/", "refs/treelease/rescued/", ""]) {
      await expect(dropSaved({ refPrefix }, w.place)).rejects.toMatchObject({ code: "resource_invalid" });
    }
    expect(() => parseSavedWork({ ...saved, head: "--all" })).toThrow(/rescue/);
  });
});

describe("saving a clone's branch", () => {
  const options = (w) => ({ branch: "work", fallbackBranch: "work-ref", survivor: w.survivor });

  it("fast-forwards, and takes the fallback for a branch that is checked out or has moved on", async () => {
    const w = await createWorkspace("clone");
    expect(await saveBranch(w.tree, options(w))).toBeUndefined();
    const first = await commitFiles(w.dir, { a: "1" });
    for (let round = 0; round < 2; round++) expect(await saveBranch(w.tree, options(w))).toBe("work");
    expect(await w.look()).toMatchObject({ state: "clean" });

    await git(w.checkout, "checkout", "-q", "work");
    await commitFiles(w.dir, { a: "2" });
    expect(await saveBranch(w.tree, options(w))).toBe("work-ref");
    expect(await git(w.checkout, "rev-parse", "work")).toBe(first);

    const theirs = await commitFiles(w.checkout, { b: "1" });
    await git(w.checkout, "checkout", "-q", "main");
    const third = await commitFiles(w.dir, { a: "3" });
    expect(await saveBranch(w.tree, options(w))).toBe("work-ref");
    expect(await git(w.checkout, "rev-parse", "work", "work-ref")).toBe(`${theirs}\n${third}`);
    expect(existsSync(join(w.survivor, "FETCH_HEAD"))).toBe(false);
  });

  it.skipIf(!lfs)("brings its LFS content along", async () => {
    const w = await createWorkspace("clone");
    await PLANTERS["unpushed LFS content"].plant(w.dir, "large-1");
    await saveBranch(w.tree, options(w));
    expect(await w.look()).toMatchObject({ state: "clean" });
    expect(await sh(w.checkout, "git checkout -q work~; cat a.bin")).toBe("large-1");
  });

  it("refuses a history with a hole in it", async () => {
    const w = await createWorkspace("clone");
    await commitFiles(w.dir, { a: "1" });
    await writeFiles(w.dir, { ".git/shallow": `${await commitFiles(w.dir, { a: "2" })}\n` });
    await expect(saveBranch(w.tree, options(w))).rejects.toThrow();
    expect(await git(w.checkout, "branch", "--list", "work*")).toBe("");
    await git(w.checkout, "gc", "-q");
  });
});
