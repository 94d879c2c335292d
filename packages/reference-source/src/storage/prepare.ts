import { rename, utimes } from "node:fs/promises";
import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { manifestIn, partsOf } from "./layout.js";
import { restoreLinks } from "./links.js";

/** Makes a new snapshot of a published root a repository, and returns its work tree. */
export async function prepareSnapshot(snapshotPath: string): Promise<string> {
  const { treeDir, gitDir } = partsOf(snapshotPath);
  const manifest = await manifestIn(snapshotPath).read();
  if (!manifest) {
    throw new TreeleaseError("resource_invalid", `${snapshotPath} is not a snapshot of a source.`, {
      hint: "Snapshot the source's rootPath, and prepare it once.",
    });
  }
  await Promise.all([restoreLinks(treeDir, manifest.links), vouchForIndex(gitDir)]);
  await rename(gitDir, join(treeDir, ".git"));
  return treeDir;
}

/**
 * Git reads every file that is as new as its index, as it may have changed within that second. Nothing has written
 * here since the checkout, so the index is true as of now. A date any later could hide somebody's first edit, which is
 * why it is set back by a tick of the clock that files get their times from.
 */
export function vouchForIndex(gitDir: string): Promise<void> {
  const date = new Date(Date.now() - 20);
  return utimes(join(gitDir, "index"), date, date);
}
