import { chmod, chown, mkdir, rename, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { canTest, commitFiles, exec, git, OTHER_USER, runAsUser, sh, tempDir, writeFiles } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { setUp } from "../harness.js";
import { canMount, lease, mount, read, rescuesIn } from "./world.js";

const withMounts = it.skipIf(!(await canMount()));

describe("cleanup", () => {
  it("leaves the user's own worktree working when its disk is back, and their stash and locks alone", async () => {
    const world = await setUp();
    const [own, away] = [join(world.root, "own"), join(world.root, "away")];
    await sh(world.checkout, `git worktree add -q ${own}; echo 2 > f; git stash -q; touch .git/index.lock`);
    await rename(own, away);
    const w = await lease(world, "fresh");
    await writeFiles(w.dir, { f: "edit\n" });
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    await world.sweep();
    await rename(away, own);
    expect(await git(own, "branch", "--show-current")).toBe("own");
    expect((await git(own, "stash", "list")).split("\n")).toHaveLength(1);
    expect(await pathExists(join(world.checkout, ".git/index.lock"))).toBe(true);
  });

  it.each(["fresh", "clone"])("follows no link out of a %s workspace", async (mode) => {
    const world = await setUp();
    const data = await tempDir();
    await writeFiles(data, { precious: "data\n" });
    for (const [name, path] of [
      ["disposable", "node_modules/link"],
      ["unsaved", "link"],
    ]) {
      const w = await lease(world, mode, name);
      await mkdir(dirname(join(w.dir, path)), { recursive: true });
      await symlink(data, join(w.dir, path));
      expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    }
    await world.provider.rescues.drop((await rescuesIn(world))[0].id);
    expect(await read(data, "precious")).toBe("data\n");
  });

  withMounts("keeps a workspace with a bind mount, whatever the policy or a person says", async () => {
    const world = await setUp({ config: { onUnsaved: "discard" } });
    const [w, data] = [await lease(world, "fresh"), await tempDir()];
    await writeFiles(data, { precious: "data\n" });
    await mkdir(join(w.dir, "node_modules"));
    const unmount = await mount(["--bind", data], join(w.dir, "node_modules"));
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", detail: expect.stringMatching(/mounted/) });
    expect((await world.sweep()).kept).toMatchObject([{ why: "unreadable" }]);
    await expect(world.provider.withFinished(w.ref, world, (held) => held.discard())).rejects.toThrow(/mounted/);
    await unmount();
    expect(await world.reconcile()).toMatchObject([{ fate: "removed" }]);
    expect(await read(data, "precious")).toBe("data\n");
  });

  withMounts.each(["fresh", "clone"])("waits for the disk of a %s workspace to come back", async (mode) => {
    const world = await setUp();
    const [disk, root] = [await tempDir(), join(world.stateDir, "workspaces")];
    await mkdir(root, { recursive: true });
    const unmount = await mount(["--bind", disk], root);
    const w = await lease(world, mode);
    await writeFiles(w.dir, { notes: "mine\n" });
    await unmount();
    await expect(lease(world, mode)).rejects.toThrow(/not mounted/);
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", detail: expect.stringMatching(/not mounted/) });
    expect((await world.sweep()).removed).toEqual([]);
    await mount(["--bind", disk], root);
    expect(await world.reconcile()).toMatchObject([{ fate: "removed" }]);
    expect(await read((await rescuesIn(world))[0].dir, "files/notes")).toBe("mine\n");
  });

  it("lets git answer for no other repository when .git is missing or rewritten", async () => {
    const world = await setUp();
    await git(world.root, "init", "-q");
    for (const mode of ["fresh", "clone"]) {
      for (const script of ["rm -rf .git", `rm -rf .git; echo gitdir: ${world.checkout}/.git > .git`]) {
        const w = await lease(world, mode, `${mode}${script.length}`);
        await sh(w.dir, script);
        expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", reason: "unknown" });
      }
    }
    expect((await world.sweep()).kept.map(({ why }) => why)).toEqual(Array(4).fill("unreadable"));
  });

  it("keeps what is registered for a worktree that a person has moved", async () => {
    const world = await setUp();
    const [w, moved] = [await lease(world, "fresh"), join(world.root, "moved")];
    const commit = await commitFiles(w.dir, { g: "mine\n" });
    await git(world.checkout, "worktree", "move", "-ff", w.dir, moved);
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", detail: expect.stringMatching(/moved/) });
    expect(await git(moved, "rev-parse", "HEAD")).toBe(commit);
  });

  it("keeps a workspace while its checkout is away", async () => {
    const world = await setUp();
    const w = await lease(world, "clone");
    await rename(world.checkout, `${world.checkout}.away`);
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", reason: "unknown" });
    await rename(`${world.checkout}.away`, world.checkout);
    expect(await world.reconcile()).toMatchObject([{ fate: "removed" }]);
  });

  it("is not misled by the variables of a git hook that calls it", async () => {
    const world = await setUp();
    const [w, gitDir] = [await lease(world, "fresh"), join(world.checkout, ".git")];
    await commitFiles(w.dir, { g: "mine\n" });
    await writeFiles(w.dir, { f: "edit\n" });
    const hostEnv = { GIT_DIR: gitDir, GIT_WORK_TREE: world.checkout, GIT_INDEX_FILE: join(gitDir, "index") };
    for (const [name, value] of Object.entries(hostEnv)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    await lease(world, "fresh", "w1", { hostEnv });
    world.setStatus(w.owner, "completed");
    await world.reconcile({ hostEnv });
    expect(await rescuesIn(world)).toMatchObject([{ detail: "1 file, 1 commit" }]);
    expect(await git(world.checkout, "status", "--porcelain")).toBe("");
  });
});

const isRoot = process.getuid?.() === 0;
const canSwitch = () => canTest("running as another user", () => exec("/", "setpriv", ["--reuid", OTHER_USER, "true"]));

describe.skipIf(isRoot && !(await canSwitch()))("a user other than root", () => {
  it("removes read-only folders, and keeps what it may not read", async () => {
    const body = `
      const [{ createGitProvider }, { createRepository, sh }] = [await load("git-provider"), await load("fixtures")];
      const { checkout, stateDir } = await createRepository();
      const provider = createGitProvider({ stateDir });
      const judge = { statusId: "t", status: async () => ({ execution: "completed", work: "completed", excluded: true }) };
      const fates = {};
      for (const mode of ["fresh", "clone"]) {
        for (const [name, script] of Object.entries(input)) {
          const owner = { scopeId: "s", workId: name, executionId: mode };
          const { dir, ref } = await provider.acquire({ owner, mode, judge, config: { checkout } });
          await sh(dir, script);
          const { fate, rescueId } = (await provider.reconcile({ ...judge, owner })).leases.find((it) => it.ref === ref);
          if (rescueId) await provider.rescues.drop(rescueId);
          (fates[name] ??= []).push([fate, rescueId !== undefined, await sh("/", "ls -d " + dir + " || true") !== ""]);
        }
      }
      await provider.close();
      return fates;`;
    const input = {
      cache: "mkdir -p node_modules/a/b; touch node_modules/a/b/c; chmod -R a-w node_modules",
      notes: "mkdir -p scratch/a; echo mine > scratch/a/b; chmod -R a-w scratch",
      hiddenFolder: "mkdir scratch; echo mine > scratch/a; chmod 0 scratch",
      hiddenFile: "echo mine > a; chmod 0 a",
    };
    const home = await tempDir();
    if (isRoot) {
      await chmod(dirname(home), 0o711);
      await chown(home, Number(await exec("/", "id", ["-u", OTHER_USER])), -1);
    }
    const load = (name) => (name === "fixtures" ? import("@treelease/fixtures") : import("../../src/index.js"));
    const here = () => new Function("load", "input", `return (async () => { ${body} })()`)(load, input);
    const twice = (fate) => [fate, fate];
    expect(await (isRoot ? runAsUser(body, { home, input }) : here())).toEqual({
      cache: twice(["removed", false, false]),
      notes: twice(["removed", true, false]),
      hiddenFolder: twice(["kept", false, true]),
      hiddenFile: twice(["kept", false, true]),
    });
  });
});
