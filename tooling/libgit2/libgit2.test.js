import assert from "node:assert/strict";
import { readFile, realpath, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { createRepository, exec, git, writeFiles } from "@treelease/fixtures";
import NodeGit from "nodegit";

const { Branch, Repository, Signature, Worktree } = NodeGit;
const CLI = join(import.meta.dirname, "../../packages/cli/bin/treelease.cjs");
const FILES = { "app/main.txt": "main\n", "lib/deep/util.txt": "util\n" };
const EDITS = { "app/main.txt": "edited\n", "app/new.txt": "new\n" };

/** What must happen before an acquisition, for it to take each method. */
const PREPARE = {
  checkout: async () => {},
  spare: (treelease, mode) => treelease("warm", "--mode", mode),
  recycled: (treelease) => treelease("run", "--mode", "fresh", "--", "true"),
};

const CASES = [
  { mode: "shared", method: "shared" },
  ...["fresh", "work"].flatMap((mode) => Object.keys(PREPARE).map((method) => ({ mode, method }))),
  ...["checkout", "spare"].map((method) => ({ mode: "clone", method })),
  ...["work", "clone"].flatMap((mode) => [
    { mode, method: "checkout", config: { sparse: ["app"] } },
    { mode, method: "checkout", config: { copy: ["local.json"] } },
  ]),
];

for (const { mode, method, config = {} } of CASES) {
  test(["mode", mode, "by", method, ...Object.keys(config).map((key) => `with ${key}`)].join(" "), async (t) => {
    const { root, checkout, stateDir, push } = await createRepository({ files: FILES });
    if (config.copy) await writeFiles(checkout, { "local.json": "{}\n" });
    const resource = { provider: "git", config: { checkout, warm: { idleSeconds: 3600 }, ...config } };
    await writeFiles(root, { "config.json": JSON.stringify({ stateDir, bindings: { default: { resource } } }) });
    // By the Node on PATH: this process runs on an older one.
    const treelease = async (command, ...args) =>
      JSON.parse(await exec(root, "node", [CLI, command, "--json", "--config", "config.json", ...args]));
    t.after(() => rm(root, { recursive: true }));

    await PREPARE[method]?.(treelease, mode);
    // After the spare is made, so that it has a difference to apply.
    const commit = await push({ "app/later.txt": "later\n", f: "two\n" });
    const { dir, data } = await treelease("acquire", "--mode", mode);
    assert.equal(data.method, method);
    if (config.copy) assert.equal(await readFile(join(dir, "local.json"), "utf8"), "{}\n");
    if (config.sparse) await assert.rejects(realpath(join(dir, "lib")), { code: "ENOENT" });

    const repository = await Repository.open(dir);
    const untouched = config.sparse ? await statusOfPlainSparse(checkout, commit, config.sparse) : [];
    await t.test("has the right HEAD", () => checkHead(repository, dir, commit, data.branch));
    await t.test("has git's index", () => checkIndex(repository, dir));
    await t.test("has the right status", () => checkStatus(repository, dir, untouched));
    if (mode === "fresh" || mode === "work")
      await t.test("is a valid worktree", () => checkWorktree(checkout, dir, data.branch));
    await t.test("takes a commit", () => checkCommit(repository, dir, commit, config.sparse));
  });
}

async function checkHead(repository, dir, commit, branch) {
  assert.equal(resolve(repository.workdir()), dir);
  const head = await repository.head();
  assert.deepEqual([head.target().tostrS(), head.name()], [commit, branch ? `refs/heads/${branch}` : "HEAD"]);
}

async function checkIndex(repository, dir) {
  const entries = (await repository.refreshIndex()).entries();
  const lines = entries.map(({ mode, id, path }) => `${mode.toString(8)} ${id.tostrS()} 0\t${path}`);
  assert.equal(lines.join("\n"), await git(dir, "ls-files", "--stage"));
}

async function checkStatus(repository, dir, untouched) {
  assert.deepEqual(await statusOf(repository), untouched);
  await writeFiles(dir, EDITS);
  assert.deepEqual(await statusOf(repository), ["app/main.txt WT_MODIFIED", "app/new.txt WT_NEW", ...untouched]);
}

async function statusOf(repository) {
  return (await repository.getStatus()).map((file) => `${file.path()} ${file.status()}`);
}

/** libgit2 knows no sparse checkouts, so the most that ours can do is to look like git's own. */
async function statusOfPlainSparse(checkout, commit, folders) {
  const dir = join(checkout, "../plain");
  await git(checkout, "worktree", "add", "-q", "--detach", dir, commit);
  await git(dir, "sparse-checkout", "set", "--cone", ...folders);
  return statusOf(await Repository.open(dir));
}

async function checkWorktree(checkout, dir, branch) {
  const main = await Repository.open(checkout);
  const name = basename(await git(dir, "rev-parse", "--absolute-git-dir"));
  const worktree = await Worktree.lookup(main, name);
  assert.equal(resolve(worktree.path()), dir);
  assert.equal(worktree.validate(), 0);
  assert.equal(await worktree.isPrunable({ flags: Worktree.PRUNE.GIT_WORKTREE_PRUNE_VALID }), 0, "it is locked");
  // nodegit's `Worktree.list` throws for every repository. To answer this, libgit2 lists the worktrees itself.
  if (branch) assert.equal(Branch.isCheckedOut(await main.getBranch(branch)), 1);
}

/** Stages everything that is checked out, as an editor's "commit all" does: only the edits may get in. */
async function checkCommit(repository, dir, parent, folders) {
  await writeFiles(dir, EDITS);
  const index = await repository.refreshIndex();
  await index.addAll(folders);
  await index.write();
  const author = Signature.now("Test", "test@example.com");
  const parents = [await repository.getCommit(parent)];
  const id = await repository.createCommit("HEAD", author, author, "Edit", await index.writeTree(), parents);
  assert.equal(await git(dir, "rev-parse", "HEAD"), id.tostrS());
  assert.equal(await git(dir, "diff", "--name-status", parent, "HEAD"), "M\tapp/main.txt\nA\tapp/new.txt");
  assert.equal(await git(dir, "status", "--porcelain"), "");
  await git(dir, "fsck", "--strict");
}
