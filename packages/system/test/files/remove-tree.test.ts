import { mkdir, readdir, stat, symlink } from "node:fs/promises";
import { join } from "node:path";
import { exec, sh, tempDir, writeFiles } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { diskSpaceAt, mountOf, removeTree } from "../../src/index.js";
import { nodeArgs } from "../children.js";
import { canMount, mount, mountTmpfs } from "../mounts.js";

async function layout() {
  const root = await tempDir();
  await writeFiles(root, { "in/w/f": "", "in/w2/f": "", "in2/w/f": "", "outside/f": "" });
  return { root, within: join(root, "in"), tree: join(root, "in/w"), outside: join(root, "outside") };
}

it("removes a tree with odd names and deep nesting, but neither its sibling nor what its links lead to", async () => {
  const { within, tree, outside } = await layout();
  await symlink(outside, join(tree, "link"));
  await writeFiles(tree, { "-rf": "", "a\nb/c d": "" });
  await sh(tree, `for n in $(seq 25); do mkdir ${"d".repeat(200)}; cd -P ${"d".repeat(200)}; done`);
  await removeTree(tree, { within });
  await removeTree(tree, { within });
  expect([await readdir(within), await readdir(outside)]).toEqual([["w2"], ["f"]]);
});

it.each(["link", "link/"])("removes %j itself and not its target", async (name) => {
  const { within, outside } = await layout();
  await symlink(outside, join(within, "link"));
  await removeTree(`${within}/${name}`, { within });
  expect([await readdir(within), await readdir(outside)]).toEqual([["w", "w2"], ["f"]]);
});

it.each(["in", "in/.", "in/w/..", "in/..", "in2/w", "in/../outside", "in/link/f"])(
  "refuses %s, which is not below the root",
  async (path) => {
    const { root, within, outside } = await layout();
    await symlink(outside, join(within, "link"));
    await expect(removeTree(`${root}/${path}`, { within })).rejects.toMatchObject({ code: "resource_invalid" });
    expect((await sh(root, "find . -name f")).split("\n")).toHaveLength(4);
  },
);

it("works in a root that is reached through a link", async () => {
  const { root, within } = await layout();
  await symlink(within, join(root, "alias"));
  await removeTree(join(root, "alias/w"), { within: join(root, "alias") });
  expect(await readdir(within)).toEqual(["w2"]);
});

it("gets past read-only and unreadable folders, and changes no mode outside", async () => {
  const { root, within, tree, outside } = await layout();
  await sh(tree, "mkdir -p a/b/c; ln ../../outside/f a/b/c/hard; ln -s ../../../outside a/soft");
  await sh(tree, "chmod 400 a/b/c/hard; chmod 500 ../../outside; chmod 0 a/b/c a/b; chmod 555 a .");
  // Root is held back by modes only without its capabilities.
  const node = [process.execPath, ...nodeArgs(`await system.removeTree("in/w", { within: "in" })`)];
  const [program, ...args] =
    process.getuid() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all", ...node] : node;
  await exec(root, program, args);
  expect(await readdir(within)).toEqual(["w2"]);
  expect([(await stat(outside)).mode & 0o777, (await stat(join(outside, "f"))).mode & 0o777]).toEqual([0o500, 0o400]);
});

it.skipIf(!canMount)("keeps a tree that holds a bind mount, whole, and still removes its sibling", async () => {
  const { within, tree, outside } = await layout();
  await mkdir(join(within, "w2/a b\\c"));
  await mount(["--bind", outside], join(within, "w2/a b\\c"));
  await expect(removeTree(join(within, "w2"), { within })).rejects.toMatchObject({ reason: "mounted" });
  await removeTree(tree, { within });
  expect((await readdir(within, { recursive: true })).sort()).toEqual(["w2", "w2/a b\\c", "w2/a b\\c/f", "w2/f"]);
});

it.skipIf(!canMount)("names the mount that holds a path, and its space", async () => {
  const { tree, within } = await layout();
  await mountTmpfs(tree);
  expect(await mountOf(join(tree, "missing"))).toMatchObject({ mountPoint: tree, type: "tmpfs" });
  expect((await mountOf(join(within, "w2"))).mountPoint).not.toBe(tree);
  expect(await diskSpaceAt(tree)).toEqual({ totalBytes: 2 ** 20, freeBytes: 2 ** 20 });
});
