import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { commitFiles, git } from "@treelease/fixtures";
import { mapConcurrently, unlessMissing } from "@treelease/system";
import { type Package, ROOT, readPackages } from "../../workspace.js";
import { runOutside } from "./outside.js";

export interface Tarball extends Package {
  file: string;
}

export async function packAll(scratch: string): Promise<Tarball[]> {
  return mapConcurrently(await readPackages(), 2, async (entry) => {
    const file = join(scratch, `${entry.folder}.tgz`);
    await runOutside(entry.dir, "pnpm", ["pack", "--out", file]);
    return { ...entry, file };
  });
}

export async function lintTarball({ file }: Tarball): Promise<void> {
  const paths = (await runOutside(ROOT, "tar", ["-tzf", file])).split("\n");
  for (const name of ["README.md", "LICENSE"]) assert.ok(paths.includes(`package/${name}`), `It has no ${name}.`);
  const unwanted = paths.filter((path) => /\.tsbuildinfo$|^package\/(src|test)\//.test(path));
  assert.deepEqual(unwanted, []);
  const bin = join(ROOT, "node_modules/.bin");
  await runOutside(ROOT, join(bin, "publint"), ["run", file, "--strict"]);
  await runOutside(ROOT, join(bin, "attw"), [file, "--profile", "esm-only", "--no-definitely-typed"]);
}

/** A repository of the files as they are now, committed or not, and its URL. */
export async function commitWorkingTree(scratch: string): Promise<string> {
  const dir = join(scratch, "repository");
  const paths = (await git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  await mapConcurrently(paths.filter(Boolean), 8, (path) => unlessMissing(cp(join(ROOT, path), join(dir, path))));
  await git(dir, "init", "-q");
  return `git+${pathToFileURL(dir)}#${await commitFiles(dir, {})}`;
}
