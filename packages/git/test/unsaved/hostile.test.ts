import { existsSync } from "node:fs";
import { join } from "node:path";
import { commitFiles, git, makeHostile, sh, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { gitText } from "../../src/runner.js";
import * as unsaved from "../../src/unsaved/index.js";
import { createWorkspace, hasLfs, KINDS } from "./workspace.js";

const lfs = await hasLfs();

async function useEverything(w) {
  const context = await unsaved.guardedGit(w.tree);
  for (const verb of ["status", "log -p -1"]) await gitText(context, { verb });
  await unsaved.snapshotLooseFiles(w.tree);
  await unsaved.findUnpushed(w.tree, w.criteria);
  await unsaved.describeChanges(w.tree, { ...w.criteria, patch: true });
  await unsaved.exportUnsaved(w.tree, await w.unsaved(), { toDir: join(w.root, "export") });
  return w.save();
}

describe("a hostile clone", () => {
  it("runs nothing for us, though it does for plain git", async () => {
    const w = await createWorkspace("clone");
    await commitFiles(w.dir, { a: "1" });
    const hostile = await makeHostile(w.dir, { checkout: w.checkout });
    await useEverything(w);
    expect(await unsaved.saveBranch(w.tree, { branch: "work", fallbackBranch: "x", survivor: w.survivor })).toBe(
      "work",
    );
    const fetch = gitText(await unsaved.guardedGit(w.tree), { verb: "fetch", operands: [w.checkout] });
    await expect(fetch).rejects.toThrow(/not allowed/);
    expect(await hostile.sprung()).toEqual([]);

    await sh(w.dir, `git status; git fetch "${w.checkout}" || true; git branch x`);
    const expected = ["fsmonitor", "filter-direct", "filter-included", "ssh", "hook-reference-transaction"];
    expect(await hostile.sprung()).toEqual(expect.arrayContaining(expected));
  });

  it.each(KINDS)("runs nothing from a submodule of a %s", async (kind) => {
    const w = await createWorkspace(kind, { submodule: true });
    await sh(w.dir, "git config -f .gitmodules submodule.sub.ignore none");
    const hostile = await makeHostile(join(w.dir, "sub"), { edited: "s" });
    await useEverything(w);
    expect(await hostile.sprung()).toEqual([]);
    await git(w.dir, "status");
    expect(await hostile.sprung()).toContain("filter-direct");
  });

  it("is restored without its nested repositories' traps, or a rebase's commands", async () => {
    const w = await createWorkspace("clone", { submodule: true });
    await sh(w.dir, "git init -q scratch/n; cd scratch/n; echo one > f; git add f; git commit -qm kept");
    await sh(w.dir, `GIT_SEQUENCE_EDITOR='printf "break\\nexec touch ran\\n" >' git rebase -qi HEAD`);
    const traps = [await makeHostile(join(w.dir, "scratch/n")), await makeHostile(join(w.dir, "sub"), { edited: "s" })];
    const restored = await w.addTree("restored");
    await unsaved.restoreSaved(restored, await w.save(), w.place);
    await sh(
      restored.dir,
      "git rebase --continue; git status; for r in sub scratch/n; do git -C $r commit -qam more; done",
    );
    expect(await git(join(restored.dir, "scratch/n"), "log", "--format=%s")).toBe("more\nkept");
    expect(existsSync(join(restored.dir, "ran"))).toBe(false);
    for (const hostile of traps) expect(await hostile.sprung()).toEqual([]);
  });

  it("cannot turn a trusted filter into a way to run its own script", async () => {
    const files = { ".gitattributes": "f filter=tool\n", "tool.sh": "cat\n" };
    const w = await createWorkspace("clone", { files });
    const mark = join(w.root, "ran");
    const trustedSettings = [
      ["filter.tool.clean", "sh tool.sh"],
      ["filter.tool.smudge", "sh tool.sh"],
    ] as const;
    await writeFiles(w.dir, { "tool.sh": `touch ${mark}; cat\n`, f: "two\n" });
    expect(await w.unsaved({ trustedSettings })).toMatchObject({ paths: ["f", "tool.sh"] });
    await gitText(await unsaved.guardedGit(w.tree, { trustedSettings }), { verb: "status" });
    expect(existsSync(mark)).toBe(false);
    await git(w.dir, "-c", "filter.tool.clean=sh tool.sh", "status");
    expect(existsSync(mark)).toBe(true);
  });

  it.skipIf(!lfs)("runs no LFS extension", async () => {
    const w = await createWorkspace("clone", {
      files: { ".gitattributes": "*.bin filter=lfs\n", "d/.gitattributes": "*.bin filter=lfs\n", "d/a.bin": "big\n" },
    });
    const hostile = await makeHostile(w.dir);
    await writeFiles(w.dir, { "d/a.bin": "BIG\n" });
    await useEverything(w);
    expect(await hostile.sprung()).toEqual([]);
    await git(w.dir, "status");
    expect(await hostile.sprung()).toContain("lfs-extension");
  });

  it.each([
    ["a FIFO for its index", "rm .git/index; mkfifo .git/index"],
    ["a FIFO for a ref", "mkfifo .git/refs/heads/x"],
    ["a FIFO for its config", "rm .git/config; mkfifo .git/config"],
    ["a link for its objects", "rm -rf .git/objects; ln -s ../../r/.git/objects .git/objects"],
    ["a link among its refs", "ln -s ../../../r/.git/refs/heads .git/refs/theirs"],
    ["alternates", 'echo "$PWD/../r/.git/objects" > .git/objects/info/alternates'],
    ["a link for its .git", "rm -rf .git; ln -s ../r/.git .git"],
  ])("is unknown, at once, with %s", async (_, script) => {
    const w = await createWorkspace("clone");
    await sh(w.dir, script);
    expect(await w.look()).toMatchObject({ state: "unknown" });
    await expect(unsaved.guardedGit(w.tree)).rejects.toMatchObject({ reason: "must_keep" });
  });

  it("is unknown with a FIFO for its attributes, or a submodule that leads to another repository", async () => {
    const w = await createWorkspace("clone", { submodule: true });
    await sh(w.dir, "touch -t 203701010000 f; git add f; mkfifo .gitattributes");
    expect(await w.look()).toMatchObject({ state: "unknown", reason: expect.stringContaining(".gitattributes") });
    await writeFiles(w.dir, { ".gitattributes": null, "sub/.git": `gitdir: ${w.survivor}\n` });
    expect(await w.look()).toMatchObject({ state: "unknown", reason: expect.stringContaining("sub/.git") });
  });

  it.each([
    ["a commondir", 'echo "$PWD/../r/.git" > .git/commondir'],
    ["an included FIFO", "mkfifo ../pipe; printf '[include]\\npath = ../../pipe\\n' >> .git/config"],
  ])("is judged by its own refs despite %s", async (_, script) => {
    const w = await createWorkspace("clone");
    const head = await commitFiles(w.dir, { a: "1" });
    await sh(w.dir, script);
    expect(await w.save()).toMatchObject({ head, commits: 1 });
    await expect(unsaved.guardedGit(w.tree)).rejects.toMatchObject({ reason: "must_keep" });
  });
});
