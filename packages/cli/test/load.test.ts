import { copyFile, mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { exec, tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";

async function install() {
  const dir = await tempDir();
  await mkdir(join(dir, "bundle"));
  await copyFile(new URL("../dist/load.cjs", import.meta.url), join(dir, "load.cjs"));
  const save = (word) => writeFile(join(dir, "bundle/a.cjs"), `exports.say = () => "${word}";`);
  const say = () => exec(dir, process.execPath, ["-p", 'require("./load.cjs").load("a.cjs").say()']);
  return { compiled: join(dir, "bundle/compiled"), save, say };
}

it("keeps a file's compiled form, and never runs it for other source of the same length", async () => {
  const { compiled, save, say } = await install();
  await save("old");
  expect([await say(), await say()]).toEqual(["old", "old"]);
  expect((await readdir(compiled, { recursive: true })).length).toBeGreaterThan(1);
  expect((await stat(compiled)).mode & 0o777).toBe(0o700);
  await save("new");
  expect(await say()).toBe("new");
});

it("runs where nothing can be stored", async () => {
  const { compiled, save, say } = await install();
  await Promise.all([save("one"), writeFile(compiled, "")]);
  expect(await say()).toBe("one");
});
