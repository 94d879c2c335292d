import { existsSync } from "node:fs";
import { join } from "node:path";
import { canTest, commitFiles, createRepository, git, sh } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ownerOf, setUp } from "./harness.js";

const MODES = ["fresh", "work", "clone"];
const FILES = { "a/x": "x\n", "b/y": "y\n" };
const hasReftable = await sh("/", "git init -h 2>&1 | grep -q ref-format").then(
  () => true,
  () => false,
);
const hasLfs = await canTest("git-lfs", () => git("/", "lfs", "version"));

/** Takes a workspace in every mode, cold and from a spare, and cleans up after it. */
async function worksInEveryMode(t, checkout, check = async () => {}) {
  const config = { checkout };
  for (const [round, mode] of [...MODES, ...MODES].entries()) {
    if (round >= MODES.length) await t.warm(mode, config);
    const head = await t.push({ f: `${round}\n` });
    const owner = ownerOf(`w${round}`);
    const { dir } = await t.acquire(mode, { owner, config });
    expect(await sh(dir, "git rev-parse HEAD; cat f; git status --porcelain"), mode).toBe(`${head}\n${round}`);
    await check(dir, mode);
    const fate = await t.finish(owner);
    expect([fate.fate, fate.detail, fate.rescueId], mode).toEqual(["removed", undefined, undefined]);
  }
  expect((await t.acquire("shared", { config })).dir).toBe(checkout);
  await git(checkout, "fsck");
}

describe("repositories as they really are", () => {
  it("needs nothing from outside the cone of a sparse, blobless checkout", async () => {
    const t = await setUp({ repository: { files: { "z/.gitattributes": "* text\n" } } });
    const clone = 'git clone -q --filter=blob:none --sparse -c checkout.workers=2 "file://$REMOTE" c';
    await sh(t.root, `git -C "$REMOTE" config uploadpack.allowFilter true; ${clone}; rm -rf "$REMOTE"`, {
      REMOTE: t.remote,
    });
    const { dir } = await t.acquire("fresh", { config: { checkout: join(t.root, "c") }, params: { fetch: "never" } });
    expect(await sh(dir, "ls")).toBe("f");
  });

  it("writes a file in the encoding that its folder's attributes name, in a tree large enough for workers", async () => {
    const many = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`many/${index}`, ""]));
    const files = { ...many, "d/c": "c\0\n\0", "d/.gitattributes": "c working-tree-encoding=UTF-16LE\n" };
    const t = await setUp({ repository: { files } });
    await git(t.checkout, "config", "checkout.workers", "2");
    expect(await sh((await t.acquire("fresh")).dir, "wc -c < d/c; git status --porcelain")).toBe("4");
  });

  it.each([
    ["shallow", 'git clone -q --depth 1 "file://$REMOTE" c'],
    [
      "blobless",
      'git -C "$REMOTE" config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$REMOTE" c',
    ],
    ["borrowing objects", 'git clone -q --shared "$REMOTE" c'],
    ["with a .git file", 'git clone -q --separate-git-dir elsewhere.git "$REMOTE" c'],
    [
      "a linked worktree of a bare clone",
      'git clone -q --bare "$REMOTE" bare.git; git -C bare.git worktree add -q ../c main',
    ],
  ])("serves a checkout that is %s", async (_name, script) => {
    const t = await setUp({ repository: { files: FILES } });
    await t.push({ "a/x": "later\n" });
    await sh(t.root, script, { REMOTE: t.remote });
    await worksInEveryMode(t, join(t.root, "c"), async (dir, mode) => {
      if (mode === "clone") expect(await sh(dir, "git fsck --no-dangling; ls .git/objects/info")).toBe("");
    });
  });

  it("serves a single-branch clone, and finds a branch that it never fetched", async () => {
    const t = await setUp();
    const topic = await t.push({ g: "1" }, "topic");
    await git(t.root, "clone", "-q", "--single-branch", t.remote, "c");
    expect(
      (await t.acquire("work", { config: { checkout: join(t.root, "c") }, params: { branch: "topic" } })).data.commit,
    ).toBe(topic);
  });

  it("serves paths with spaces, quotes, newlines and other scripts", async () => {
    const repo = await createRepository();
    const checkout = join(repo.root, "-my 'répo'\n\"日本:語\"");
    await git(repo.root, "clone", "-q", repo.remote, checkout);
    await worksInEveryMode(await setUp({ repo: { ...repo, stateDir: join(repo.root, "st ate\n'é' [x]") } }), checkout);
  });

  it("serves sha256", async () => {
    const t = await setUp({ repository: { initFlags: ["--object-format=sha256"] } });
    await worksInEveryMode(t, t.checkout);
  });

  it.skipIf(!hasReftable)("serves reftable (git 2.45 and newer)", async () => {
    const t = await setUp({ repository: { initFlags: ["--ref-format=reftable"] } });
    await worksInEveryMode(t, t.checkout);
  });

  it("is as sparse as its checkout, or as the request says", async () => {
    const t = await setUp({ repository: { files: { ...FILES, "b/c/z": "z\n", "b/d/z": "z\n" } } });
    const listed = (dir) =>
      sh(
        dir,
        "find . -name .git -prune -o -mindepth 2 -type f -print | grep -v '^./.git/' | sort | xargs; git status --porcelain",
      );
    for (const mode of MODES) {
      expect(
        await listed((await t.acquire(mode, { owner: ownerOf(`own-${mode}`), params: { sparse: ["b/c/"] } })).dir),
      ).toBe("./b/c/z ./b/y");
    }
    expect(await listed(t.checkout)).toBe("./a/x ./b/c/z ./b/d/z ./b/y");
    await git(t.checkout, "sparse-checkout", "set", "a");
    await worksInEveryMode(t, t.checkout, async (dir) => expect(await listed(dir)).toBe("./a/x"));
    expect(await listed((await t.acquire("fresh", { params: { sparse: [] } })).dir)).toBe(
      "./a/x ./b/c/z ./b/d/z ./b/y",
    );
  });

  it("checks out nested submodules from the checkout's own objects, unless told not to", async () => {
    const [t, middle, inner] = [
      await setUp(),
      await createRepository(),
      await createRepository({ files: { deep: "deep\n" } }),
    ];
    const add = (repo, sub) =>
      sh(
        repo.checkout,
        `git -c protocol.file.allow=always submodule -q add '${sub.remote}' lib; git -c protocol.file.allow=always submodule -q update --init --recursive; git commit -qm sub; git push -q`,
      );
    await add(middle, inner);
    await add(t, middle);
    await sh(t.root, `mv '${middle.remote}' gone1; mv '${inner.remote}' gone2`);
    await worksInEveryMode(t, t.checkout, async (dir, mode) => {
      expect(await sh(dir, "cat lib/lib/deep; git -C lib remote get-url origin")).toBe(`deep\n${middle.remote}`);
      if (mode === "clone") expect(await sh(dir, "find .git -type f -links +1")).toBe("");
    });
    expect(await sh((await t.acquire("fresh", { config: { submodules: false } })).dir, "ls -A lib")).toBe("");
  });

  it.skipIf(!hasLfs)("has LFS content, and a clone pushes its own", async () => {
    const t = await setUp();
    await sh(
      t.checkout,
      `git remote set-url origin 'file://${t.remote}'; git lfs install --local; git lfs track '*.bin'; echo large > data.bin; git add -A; git commit -qm lfs; git push -q`,
    );
    await worksInEveryMode(t, t.checkout, async (dir) => expect(await sh(dir, "cat data.bin")).toBe("large"));
    const { dir } = await t.acquire("clone");
    await commitFiles(dir, { "new.bin": "newer" });
    await git(dir, "push", "-q");
    expect(await sh(t.remote, "grep -rl newer lfs | wc -l")).toBe("1");
  });

  it("starts from the local branch when there is no remote, and says so when there is no commit", async () => {
    const t = await setUp();
    await git(t.root, "init", "-q", "-b", "trunk", "c");
    const config = { checkout: join(t.root, "c") };
    await expect(t.acquire("fresh", { config })).rejects.toMatchObject({
      permanent: true,
      message: expect.stringContaining("no commits yet"),
    });
    expect((await t.acquire("shared", { config })).dir).toBe(config.checkout);
    const commit = await commitFiles(config.checkout, { f: "1" });
    for (const mode of MODES)
      expect((await t.acquire(mode, { config, owner: ownerOf(mode) })).data).toMatchObject({ commit, base: "trunk" });
  });

  it("follows a default branch that is not main, was renamed, or was force-pushed", async () => {
    const t = await setUp({ repository: { branch: "trunk" } });
    const at = async (id) => (await t.acquire("fresh", { owner: ownerOf(id) })).data;
    const first = await git(t.checkout, "rev-parse", "HEAD");
    const second = await t.push({ f: "two\n" });
    expect(await at("a")).toMatchObject({ base: "origin/trunk", commit: second });
    await git(t.remote, "update-ref", "refs/heads/trunk", first);
    expect(await at("b")).toMatchObject({ commit: first });
    await git(t.remote, "branch", "-m", "trunk", "stable");
    expect(await at("c")).toMatchObject({ base: "origin/stable" });
    await git(t.checkout, "remote", "set-head", "origin", "-d");
    t.restart();
    expect(await at("d")).toMatchObject({ base: "origin/stable" });
  });

  it("names a post-checkout hook that fails, and leaves nothing", async () => {
    const t = await setUp();
    await sh(
      t.checkout,
      "mkdir -p .git/hooks; printf '#!/bin/sh\\necho broken; exit 7\\n' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout",
    );
    await expect(t.acquire("fresh")).rejects.toThrow("post-checkout hook exited with status 7");
    expect([await t.leases(), await sh(t.stateDir, "ls workspaces ports | grep -v : | xargs"), t.log()]).toEqual([
      [],
      "",
      "broken\n",
    ]);
    expect((await git(t.checkout, "worktree", "list")).split("\n")).toHaveLength(1);
  });

  it("stops a remote that hangs at the deadline, through the user's own ssh command", async () => {
    const t = await setUp({ config: { fetchTimeoutSeconds: 1 } });
    await sh(
      t.checkout,
      `git remote set-url origin ssh://localhost/r; git config core.sshCommand 'touch "${t.root}/asked"; read answer < /dev/tty; sleep 60; true'`,
    );
    await expect(t.acquire("fresh")).rejects.toThrow(/timed out/);
    expect(existsSync(join(t.root, "asked"))).toBe(true);
  });
});

describe.each(["fresh", "clone"])("in %s mode, a user's own settings", (mode) => {
  const SETTINGS = `fetch.prune=true fetch.pruneTags=true submodule.recurse=true core.splitIndex=true core.autocrlf=true
    core.sharedRepository=group core.logAllRefUpdates=false safe.bareRepository=explicit color.ui=always
    worktree.useRelativePaths=true transfer.fsckObjects=true clone.defaultRemoteName=up`;

  it("neither make a clean workspace look used, nor hide a commit that HEAD has left", async () => {
    const t = await setUp({ repository: { initFlags: hasReftable ? ["--ref-format=reftable"] : [] } });
    const file = join(t.root, "settings");
    for (const setting of SETTINGS.split(/\s+/)) await git(t.root, "config", `--file=${file}`, ...setting.split("="));
    await git(t.checkout, "config", "--unset", "core.logAllRefUpdates");
    vi.stubEnv("GIT_CONFIG_GLOBAL", file);
    onTestFinished(() => void vi.unstubAllEnvs());

    expect(await git((await t.acquire(mode)).dir, "status", "--porcelain")).toBe("");
    const { fate, rescueId } = await t.finish();
    expect([fate, rescueId]).toEqual(["removed", undefined]);
    const { dir } = await t.acquire(mode, { owner: ownerOf("w2") });
    await sh(dir, "git switch -q --detach; git commit -q --allow-empty -m Left; git switch -q --detach HEAD~");
    await t.finish(ownerOf("w2"));
    expect((await t.provider.rescues.list()).rescues).toMatchObject([{ detail: "1 commit" }]);
  });
});
