import { rm } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, sh, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import {
  describeInspection,
  findUnpushed,
  fingerprintFile,
  inspect,
  snapshotLooseFiles,
} from "../../src/unsaved/index.js";
import { createWorkspace, hasLfs, KINDS } from "./workspace.js";

const lfs = await hasLfs();
const clean = { state: "clean" };
const TAG = "Signature: 8a477f597d28d172789f06886806bc55\n";

describe.each(KINDS)("a %s", (kind) => {
  it("is clean with disposable files, touched files and empty folders, until a note joins them", async () => {
    const w = await createWorkspace(kind, { files: { ".gitignore": "node_modules/\n*.pyc\n" } });
    await writeFiles(w.dir, { "node_modules/a/b.js": "x", "lib/a.pyc": "x", "any/CACHEDIR.TAG": TAG, "any/x": "x" });
    await sh(
      w.dir,
      "touch -t 200101010000 f; mkdir empty; mkfifo pipe; git update-index --assume-unchanged .gitignore",
    );
    expect(await w.look()).toMatchObject(clean);
    expect(await w.unsaved({ disposable: [] })).toMatchObject({ paths: ["lib/a.pyc", "node_modules/a/b.js"] });
    await writeFiles(w.dir, { "lib/note": "12345", "CACHEDIR.TAG": TAG });
    expect(await w.unsaved()).toMatchObject({
      paths: ["CACHEDIR.TAG", "lib/note"],
      bytes: TAG.length + 5,
      onlyCommits: false,
    });
  });

  it("takes a folder named build or dist for output only where a .gitignore names it", async () => {
    const files = { ".gitignore": ".env\nscratch/\n/[Dd]ist/\ncoverage/*\n", "build/make.sh": "x" };
    const w = await createWorkspace(kind, { files });
    await writeFiles(w.dir, { "dist/a": "x", "coverage/a": "x", "target/.gitignore": "*", "target/a": "x" });
    expect(await w.look()).toMatchObject(clean);
    const work = ["build/.env", "scratch/.cache/notes", "scratch/build/notes"];
    await writeFiles(w.dir, Object.fromEntries(work.map((path) => [path, "x"])));
    expect(await w.unsaved()).toMatchObject({ paths: work });
  });

  it("lets go of what only tools make, whichever file ignores it", async () => {
    const w = await createWorkspace(kind);
    await writeFiles(w.root, { config: `[core]\nexcludesFile = ${w.root}/.gitignore\n` });
    await writeFiles(w.root, { ".gitignore": ".DS_Store\n__pycache__\nbuild/\n*.md\n" });
    const env = { ...process.env, GIT_CONFIG_GLOBAL: join(w.root, "config") };
    await writeFiles(w.dir, { ".DS_Store": "x", "__pycache__/a": "x", ".husky/_/.gitignore": "*", ".husky/_/h": "x" });
    expect(await w.look({ env })).toMatchObject(clean);
    await writeFiles(w.dir, { "build/a": "x", "notes.md": "x" });
    expect(await w.unsaved({ env })).toMatchObject({ paths: ["build/a", "notes.md"] });
  });

  it("does not count what an amend or a finished rebase replaced", async () => {
    const w = await createWorkspace(kind);
    await w.push({ upstream: "1" });
    await sh(
      w.dir,
      `git checkout -qb topic; echo 1 > a; git add a; git commit -qm one; git checkout -q HEAD~; git checkout -q topic
       echo 2 > a; git commit -qa --amend -m one; echo 3 > a; git commit -qa --fixup HEAD; git pull -q --rebase origin main
       GIT_SEQUENCE_EDITOR=true git rebase -qi --autosquash origin/main
       git checkout -q --detach; echo 4 > b; git add b; git commit -qm two; git rebase -q --onto origin/main HEAD~
       git push -q origin topic HEAD:refs/heads/other`,
    );
    expect(await w.look({ base: undefined })).toMatchObject(clean);
    await commitFiles(w.dir, { c: "1" });
    expect(await w.unsaved()).toMatchObject({ commits: 1, files: 0, onlyCommits: true });
  });

  it.each(["squash", "rebase"])("lets go of work that was merged by %s, but not of a later commit", async (how) => {
    const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;
    const w = await createWorkspace(kind, { files: { f: lines(1, 8) } });
    await commitFiles(w.dir, { f: lines("mine", 8) });
    await commitFiles(w.dir, { a: "a\n" });
    expect(await findUnpushed(w.tree, w.criteria)).toBe(2);
    await w.push({ f: lines(1, "theirs") });
    if (how === "rebase") await w.push({ f: lines("mine", "theirs") });
    await w.push({ f: lines("mine", "theirs"), a: "a\n" });
    await w.push({ f: lines("changed since", "theirs") });
    await git(w.checkout, "fetch", "-q");
    expect(await findUnpushed(w.tree, w.criteria)).toBe(0);
    expect(await w.look()).toMatchObject(clean);
    await commitFiles(w.dir, { a: " a\n" });
    expect(await findUnpushed(w.tree, w.criteria)).toBe(3);
    await w.unsaved();
  });

  it("lets go of commits that a soft reset squashed, unless a change was left out", async () => {
    const w = await createWorkspace(kind);
    const squash = (paths) => `git reset -q ${w.start}; git add ${paths}; git commit -qm all; git clean -qf
      git push -qf origin HEAD:refs/heads/topic`;
    await commitFiles(w.dir, { a: "1" });
    await commitFiles(w.dir, { b: "1" });
    await sh(w.dir, squash("a b"));
    expect(await w.look()).toMatchObject(clean);
    await sh(w.dir, squash("a"));
    expect(await w.unsaved()).toMatchObject({ onlyCommits: true });
  });

  it("takes what git replace checks out for no edit, and a change on top of it for one", async () => {
    const w = await createWorkspace(kind, { files: { g: "two\n" } });
    await sh(
      w.dir,
      `echo other > f; git add f; git replace HEAD "$(git commit-tree -m other "$(git write-tree)")"
       git replace HEAD:g "$(echo swapped | git hash-object -w --stdin)"; echo swapped > g
       git push -q "$CHECKOUT" 'refs/replace/*'`,
      { CHECKOUT: w.checkout },
    );
    expect(await w.look()).toMatchObject(clean);
    await sh(w.dir, "echo mine > g; git add g; echo swapped > g");
    expect(await w.unsaved()).toMatchObject({ paths: expect.arrayContaining(["g"]) });
  });

  it("does not take commits that cancel out for merged", async () => {
    const w = await createWorkspace(kind);
    await commitFiles(w.dir, { idea: "1" });
    await commitFiles(w.dir, { idea: null });
    await w.push({ other: "1" });
    await git(w.checkout, "fetch", "-q");
    expect(await w.unsaved()).toMatchObject({ commits: 2 });
  });

  it("takes an absent sparse entry for no edit, and a written one for work", async () => {
    const w = await createWorkspace(kind, { files: { "in/a": "1", "out/b": "1" } });
    await git(w.dir, "sparse-checkout", "set", "--sparse-index", "in");
    expect(await w.look()).toMatchObject(clean);
    await writeFiles(w.dir, { "out/b": "2" });
    expect(await w.unsaved()).toMatchObject({ paths: ["out/b"] });
  });

  it("sees an edit of the same size and time, whatever the settings trust", async () => {
    const w = await createWorkspace(kind);
    await sh(
      w.dir,
      `git config core.trustctime false; git config core.checkStat minimal; git config core.fileMode false
       touch -t 200101010000 f; git status -s; echo two > f; touch -t 200101010000 f; chmod +x .gitignore`,
    );
    expect(await git(w.dir, "status", "-s")).toBe("");
    expect(await w.unsaved()).toMatchObject({ paths: [".gitignore", "f"] });
  });

  it("is unknown when its .git is missing or leads elsewhere", async () => {
    const w = await createWorkspace(kind);
    await sh(w.dir, "mv .git ../away");
    expect(await w.look()).toMatchObject({ state: "unknown", reason: expect.stringContaining(".git") });
    await writeFiles(w.dir, { ".git": `gitdir: ${w.survivor}\n` });
    expect(await w.look()).toMatchObject({ state: "unknown" });
  });

  it("is left exactly as it was, even while the agent holds the index lock", async () => {
    const w = await createWorkspace(kind, { submodule: true });
    await commitFiles(w.dir, { a: "1" });
    await sh(w.dir, `touch f sub/s "$(git rev-parse --git-dir)/index.lock"; echo 2 > a`);
    const state = () => sh(w.root, "find . | sort; find . -type f -exec cksum {} + | sort");
    const before = await state();
    expect(describeInspection(await w.look())).toBe("1 file, 1 commit");
    expect(await state()).toBe(before);
  });

  it.skipIf(!lfs)("compares LFS files with their pointers", async () => {
    const w = await createWorkspace(kind, { files: { ".gitattributes": "*.bin filter=lfs\n", "a.bin": "big\n" } });
    await sh(w.dir, "grep -q big a.bin; touch -t 200101010000 a.bin");
    expect(await w.look()).toMatchObject(clean);
    await writeFiles(w.dir, { "a.bin": "BIG\n" });
    expect(await w.unsaved()).toMatchObject({ paths: ["a.bin"] });
  });

  it("compares encrypted and CRLF files with what a checkout would write", async () => {
    const files = { ".gitattributes": "secret filter=crypt\n", secret: "cynva\n" };
    const w = await createWorkspace(kind, { files });
    const trustedSettings = ["clean", "smudge"].map((way) => [`filter.crypt.${way}`, "tr a-z n-za-m"]);
    for (const [key, value] of [...trustedSettings, ["core.autocrlf", "true"]]) await git(w.dir, "config", key, value);
    await sh(w.dir, "rm secret f; git checkout -q .; grep -q plain secret; touch -t 200101010000 f");
    expect(await w.look({ trustedSettings })).toMatchObject(clean);
    await writeFiles(w.dir, { secret: "other\r\n" });
    expect(await w.unsaved({ trustedSettings })).toMatchObject({ paths: ["secret"] });
  });
});

describe("files that we put there", () => {
  it("are no work until they are edited, wherever they lie", async () => {
    const w = await createWorkspace("worktree", { files: { gone: "1" }, submodule: true });
    await writeFiles(w.dir, { ".env": "k", f: "by setup", gone: null, "sub/made": "1", "node_modules/.npmrc": "k" });
    await sh(w.dir, "git init -q scratch/n; echo 1 > scratch/n/a");
    const untouched = await snapshotLooseFiles(w.tree);
    untouched["node_modules/.npmrc"] = await fingerprintFile(join(w.dir, "node_modules/.npmrc"));
    expect(await w.look({ untouched })).toMatchObject(clean);
    expect(await snapshotLooseFiles(w.tree, { untouched })).toEqual({});
    await sh(w.dir, "chmod +x .env; echo 2 | tee gone sub/made node_modules/.npmrc scratch/n/a");
    const paths = [".env", "gone", "node_modules/.npmrc", "scratch/n/.git", "scratch/n/a", "sub/made"];
    const unsaved = await w.unsaved({ untouched });
    expect(unsaved).toMatchObject({ paths });
    expect(JSON.stringify(unsaved)).not.toContain(untouched[".env"]);
  });
});

describe("an inspection", () => {
  it("keeps its fingerprint until a second edit", async () => {
    const w = await createWorkspace("worktree");
    await writeFiles(w.dir, { f: "two\n" });
    const { fingerprint } = await w.unsaved();
    expect((await w.unsaved()).fingerprint).toBe(fingerprint);
    await writeFiles(w.dir, { f: "six\n" });
    expect((await w.unsaved()).fingerprint).not.toBe(fingerprint);
  });

  it("finds the commits of a worktree whose directory is gone", async () => {
    const w = await createWorkspace("worktree", { submodule: true });
    const twin = await w.addTree("twin");
    await commitFiles(w.dir, { a: "1" });
    for (const { dir } of [w.tree, twin]) await rm(dir, { recursive: true });
    expect(await inspect(twin, w.criteria)).toMatchObject(clean);
    expect(await w.save()).toMatchObject({ commits: 1, files: 0 });
  });

  it("counts a worktree's branch and the repository's stash as surviving", async () => {
    const w = await createWorkspace("worktree");
    await sh(w.dir, "git checkout -qb topic; echo 1 > f; git commit -qam one; echo 2 > f; git stash -q");
    expect(await w.look()).toMatchObject({ state: "clean", branch: "topic" });
    expect(await findUnpushed(w.tree, w.criteria)).toBe(1);
  });

  it("tells a clone's inherited tags from its own", async () => {
    const w = await createWorkspace("clone");
    await sh(w.checkout, "git checkout -q --detach; git commit -q --allow-empty -m x; git tag -a -m x v1; git tag v2");
    await git(w.dir, "fetch", "-q", "--tags", w.checkout);
    expect(await w.look()).toMatchObject(clean);
    await git(w.dir, "tag", "mine");
    expect(await w.unsaved()).toMatchObject({ commits: 1 });
  });

  it("tells them apart by their logs where the checkout is not known", async () => {
    const w = await createWorkspace("clone");
    await sh(w.dir, "git tag -a -m x v1; git pack-refs --all; git config core.logAllRefUpdates always");
    expect(await w.look({ survivor: undefined })).toMatchObject(clean);
    await sh(w.dir, "git tag -a -m x mine; git pack-refs --all");
    expect(await w.unsaved({ survivor: undefined })).toMatchObject({ commits: 1 });
  });

  it("cannot judge an index that has one path both as merged and as in conflict", async () => {
    const w = await createWorkspace("worktree");
    await sh(w.dir, `printf "100644 $(git rev-parse HEAD:f) 2\\tf\\n" | git update-index --index-info; echo mine > f`);
    expect(await w.look()).toMatchObject({ state: "unknown", reason: expect.stringContaining("both as merged") });
  });

  it("tells tracked files from look-alikes, whatever their order and script", async () => {
    const w = await createWorkspace("worktree");
    const tracked =
      "mkdir d; touch d.a d/a d/ab d/é d/z d0; git add .; git commit -qm names; git push -q origin HEAD:refs/heads/names";
    await sh(w.dir, tracked);
    expect(await w.look()).toMatchObject(clean);
    await sh(w.dir, `rm d/a; touch d/aa d/abc "d/$(printf '\\351')" d/zz`);
    expect(await w.look()).toMatchObject({ paths: ["d/a", "d/aa", "d/abc", "d/zz", "d/\udce9"] });
  });

  it("takes a tag that a submodule has fetched for no work", async () => {
    const w = await createWorkspace("worktree", { submodule: true });
    await sh(w.dir, "git -C ../submodule tag -a -m x v1; git -C sub fetch -q --tags");
    expect(await w.look()).toMatchObject(clean);
    const elsewhere = "git clone -q sub ../t; git -C ../t commit -q --allow-empty -m mine; git -C ../t tag keep";
    await sh(w.dir, `git -C sub tag -d v1; ${elsewhere}; git -C sub fetch -q --no-tags ../../t tag keep; rm -rf ../t`);
    expect(await w.look()).toMatchObject({ state: "unsaved" });
  });

  it("takes the start of a shallow repository with no refs for no work", async () => {
    const w = await createWorkspace("worktree");
    const start = await w.push({ a: "1" });
    const dir = join(w.root, "shallow");
    await sh(
      w.root,
      `git init -q shallow; cd shallow; git fetch -q --depth 1 ../remote.git main; git checkout -q ${start}`,
    );
    const tree = { kind: "clone", dir, gitDir: `${dir}/.git`, commonDir: `${dir}/.git` } as const;
    expect(await inspect(tree, { start })).toEqual({ state: "clean", head: start });
    await commitFiles(dir, { b: "1" });
    expect(await inspect(tree, { start })).toMatchObject({ state: "unsaved", commits: 1 });
  });

  it("is unknown when the index or a ref is damaged", async () => {
    const w = await createWorkspace("clone");
    await writeFiles(w.dir, { ".git/refs/heads/side": "" });
    expect(await w.look()).toMatchObject({ state: "unknown" });
    await writeFiles(w.dir, { ".git/refs/heads/side": null, ".git/index": "damaged" });
    expect(await w.look()).toMatchObject({ state: "unknown" });
  });

  it("throws when it is aborted", async () => {
    const w = await createWorkspace("worktree");
    await expect(w.look({ signal: AbortSignal.abort() })).rejects.toMatchObject({ reason: "aborted" });
  });
});
