import { join } from "node:path";
import { canTest, commitFiles, createRepository, exec, git, sh, tempDir, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { exportUnsaved, inspect, restoreSaved, saveBranch, saveUnsaved } from "../../src/unsaved/index.js";
import { BASE, createWorkspace, KINDS } from "./workspace.js";

const canMount = await canTest("a bind mount", async () =>
  sh(await tempDir(), "mount --bind . .; cd /; umount $OLDPWD"),
);

describe.each(KINDS)("a %s", (kind) => {
  it.each(["--depth=1", "--filter=blob:none"])("of a checkout cloned with %s is rescued and restored", async (flag) => {
    const { root, remote, push } = await createRepository({ files: { "out/a": "old" } });
    await push({ "out/a": "new" });
    await git(remote, "config", "uploadpack.allowFilter", "true");
    const clone = (name) => git(root, "clone", "-q", "--sparse", flag, `file://${remote}`, name);
    await clone("user");
    const survivor = join(root, "user/.git");
    async function addTree(name, at) {
      const dir = join(root, name);
      await (kind === "clone" ? clone(name) : git(join(root, "user"), "worktree", "add", "-q", "--detach", dir, at));
      const gitDir = await git(dir, "rev-parse", "--absolute-git-dir");
      return { kind, dir, gitDir, commonDir: kind === "clone" ? gitDir : survivor };
    }
    const tree = await addTree("w", "HEAD");
    const criteria = { start: await git(tree.dir, "rev-parse", "HEAD"), survivor, base: BASE };
    expect(await inspect(tree, criteria)).toMatchObject({ state: "clean" });

    await sh(
      tree.dir,
      "git update-index --add --cacheinfo 100644,$(git hash-object f),out/b; git update-index --skip-worktree out/b",
    );
    const head = await commitFiles(tree.dir, { f: "two\n" });
    await writeFiles(tree.dir, { note: "kept" });
    const unsaved = await inspect(tree, criteria);
    const place = { into: survivor, from: survivor, refPrefix: "refs/treelease/rescued/a/", filesDir: join(root, "a") };
    expect(await exportUnsaved(tree, unsaved, { toDir: join(root, "export") })).toHaveProperty("bundle");
    const saved = await saveUnsaved(tree, unsaved, place);
    if (kind === "clone") expect(await saveBranch(tree, { branch: "main", fallbackBranch: "b", survivor })).toBe("b");
    await sh(root, `rm -rf w "${tree.gitDir}"; cd user; git gc -q --prune=now; git fsck`);
    const restored = await addTree("restored", head);
    await restoreSaved(restored, saved, place);
    expect(await sh(restored.dir, "git rev-parse HEAD; cat f note")).toBe(`${head}\ntwo\nkept`);
  });
});

describe.skipIf(!canMount)("mounts", () => {
  it("make a tree unknown", async () => {
    const w = await createWorkspace("worktree");
    await sh(w.root, "mkdir -p data w/node_modules; mount --bind data w/node_modules");
    try {
      expect(await w.look()).toMatchObject({ state: "unknown", reason: expect.stringContaining("mounted") });
    } finally {
      await exec(w.root, "umount", ["w/node_modules"]);
    }
    expect(await w.look()).toMatchObject({ state: "clean" });
  });

  it("that are full fail a rescue, which leaves nothing", async () => {
    const w = await createWorkspace("worktree");
    await commitFiles(w.dir, { a: "1" });
    await writeFiles(w.dir, { big: "x".repeat(200_000) });
    await sh(w.root, "mkdir rescues; mount -t tmpfs -o size=64k tmpfs rescues");
    try {
      await expect(w.save()).rejects.toMatchObject({ code: "resource_exhausted" });
      expect(await sh(w.root, "ls -A rescues; git -C r for-each-ref refs/treelease")).toBe("");
    } finally {
      await exec(w.root, "umount", ["rescues"]);
    }
  });
});
