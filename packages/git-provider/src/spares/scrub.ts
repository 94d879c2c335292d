import { chmod, lstat, mkdir, rmdir, unlink } from "node:fs/promises";
import { join } from "node:path";
import { checkOutTree, removeUntracked } from "@treelease/git";
import type { Env } from "@treelease/resource-contract";
import { findTouched, hasErrno, hasOwnAttributes, mapConcurrently } from "@treelease/system";
import { readFacts } from "../checkout/facts.js";
import { startJob } from "../job.js";
import type { Services } from "../services.js";
import { drawBlueprint } from "../site/blueprint.js";
import { openTree } from "../site/tree.js";
import { type Spare, stampOf, treeOf } from "./store.js";

/**
 * Returns a tree to the state that it was handed out in, or throws. A touched file is replaced, not repaired: a clean
 * status says nothing of its mode, its line endings, its attributes or its other links.
 */
export async function scrubTree(
  services: Services,
  spare: Spare,
  folders: string[] | undefined,
  hostEnv: Env,
): Promise<void> {
  const job = await startJob(services, "", { config: { checkout: spare.site.checkout }, hostEnv });
  const blueprint = await drawBlueprint(job, await readFacts(job), { kind: "worktree", commit: spare.commit, folders });
  if (blueprint.treeKey !== spare.treeKey) throw new Error("The checkout's settings have changed.");
  const tree = treeOf(spare);
  const git = await openTree(job, tree, blueprint);
  await removeUntracked(git);

  const model = join(spare.site.scratch, "model");
  await mkdir(model);
  const fresh = await lstat(model);
  await rmdir(model);

  const touched = await mapConcurrently(await findTouched(tree.dir, stampOf(spare)), 16, async (path) => ({
    path,
    stats: await lstat(path),
  }));
  const folderEntries = touched.filter(({ stats }) => stats.isDirectory());
  await mapConcurrently(folderEntries, 4, async ({ path, stats }) => {
    const isOurs = stats.uid === fresh.uid && stats.gid === fresh.gid && !/\/\.git$/i.test(path.toString("latin1"));
    if (!isOurs || (await hasOwnAttributes(path))) throw new Error("A folder cannot be made as new.");
    if (stats.mode !== fresh.mode) await chmod(path, fresh.mode);
  });
  await mapConcurrently(touched, 16, async ({ path, stats }) => stats.isDirectory() || unlink(path));
  // Innermost first. Those that should be there come back with their files.
  for (const { path } of folderEntries.filter((entry) => entry.path.toString() !== tree.dir).reverse()) {
    await rmdir(path).catch((error: unknown) => {
      if (!hasErrno(error, "ENOTEMPTY", "EEXIST")) throw error;
    });
  }
  await checkOutTree(git, spare.commit);
}
