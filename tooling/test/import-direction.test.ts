import { join } from "node:path";
import { exec, tempDir, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { findViolations } from "../src/checks/imports/violations.js";
import { ROOT } from "../src/workspace.js";

const manifest = (folder, dependencies = []) =>
  JSON.stringify({
    name: `@treelease/${folder}`,
    exports: { ".": "./dist/index.js", "./extra": "./dist/extra.js" },
    dependencies: Object.fromEntries(dependencies.map((name) => [name, "^0.1.0"])),
  });

async function monorepo(files) {
  const root = await tempDir();
  await writeFiles(root, {
    "packages/system/package.json": manifest("system"),
    "packages/git/package.json": manifest("git", ["@treelease/system"]),
    "packages/executor/package.json": manifest("executor", ["@treelease/system", "zod"]),
    ...files,
  });
  return root;
}

const inExecutor = async (source) => findViolations(await monorepo({ "packages/executor/src/a/b.ts": source }));

describe("the import check", () => {
  it("accepts imports that point down through entry points, and mere mentions of the others", async () => {
    const source = `
      import { runProcess } from "@treelease/system";
      import type { Extra } from "@treelease/system/extra";
      import "node:fs"; import "zod/mini"; import "../c.js";
      createRequire(require.resolve("zod"))("one-of-its-own");
      // import "@treelease/git"; spawn("git")
      const hint = 'import "@treelease/git", then run git status';
      runProcess("rm", ["-rf", ".git"], { name: "git cleanup" });`;
    expect(await inExecutor(source)).toEqual([]);
  });

  it.each([
    ['import { a } from "@treelease/git";', "may import only"],
    ['import type { A } from "@treelease/git";', "may import only"],
    ['type A = import("@treelease/git").A;', "may import only"],
    ['export * from "@treelease/git";', "may import only"],
    ['export { a } from "@treelease/git";', "may import only"],
    ["await import(`@treelease/git`);", "may import only"],
    ['const name = "@treelease/git"; await import(name);', "may import only"],
    ['createRequire(import.meta.url)("@treelease/git");', "may import only"],
    ['import "@treelease/fixtures";', "may import only"],
    ['import "@treelease/system/dist/lock.js";', "not an entry point"],
    ['import "../../../system/src/lock.js";', "out of its package"],
    ['import "../../node_modules/@treelease/system/dist/lock.js";', "out of its package"],
    ['import "left-pad";', "not among its dependencies"],
    ['runProcess("git", ["status"], {});', "starts git"],
    ['const GIT = "/usr/bin/git"; childProcess.execFile(GIT, []);', "starts git"],
    ['spawn("sh", ["-c", "cd x && git status"]);', "starts git"],
    ['import { spawn as start } from "node:child_process"; start("git");', "starts git"],
  ])("refuses %s", async (source, message) => {
    const file = "packages/executor/src/a/b.ts";
    expect(await inExecutor(source)).toEqual([{ file, message: expect.stringContaining(message) }]);
  });

  it("lets the git package start git", async () => {
    expect(await findViolations(await monorepo({ "packages/git/src/a.ts": 'runProcess("git", []);' }))).toEqual([]);
  });

  it("refuses a package that has no place in the layers", async () => {
    const root = await monorepo({ "packages/new/package.json": manifest("new") });
    expect(await findViolations(root)).toMatchObject([{ message: expect.stringContaining("no place") }]);
  });

  it("fails as a program on a dependency that points up, though nothing imports it", async () => {
    const root = await monorepo({ "packages/system/package.json": manifest("system", ["@treelease/git"]) });
    const check = exec(root, process.execPath, [join(ROOT, "tooling/dist/checks/import-direction.js"), root]);
    await expect(check).rejects.toThrow("ended with 1: packages/system/package.json: uses @treelease/git");
  });
});
