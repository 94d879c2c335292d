import type { Job } from "../job.js";
import { snapshotTemplate } from "../spares/template.js";
import type { Blueprint } from "./blueprint.js";
import { writeRoot } from "./pool-root.js";
import { measureTree, NO_ROOM_NEEDED, type Room, reserveRoom } from "./room.js";
import { applyMove, planMove, type Tree, writeTree } from "./tree.js";

/** Room for a tree on the workspaces' disk. The pool does its own admission. */
export function roomForTree(job: Job, blueprint: Blueprint): Promise<Room> {
  return job.config.pool ? Promise.resolve(NO_ROOM_NEEDED) : reserveRoom(job, () => measureTree(job, blueprint));
}

/** Makes a tree without a spare: a snapshot of the pool's template where there is one, else a checkout. */
export async function produceTree(
  job: Job,
  tree: Tree,
  blueprint: Blueprint,
  baseCommit: string | undefined,
): Promise<"checkout" | "snapshot"> {
  if (!tree.site.onPool) {
    await writeTree(job, tree, blueprint);
    return "checkout";
  }
  const written = await snapshotTemplate(job, tree.site, blueprint, baseCommit);
  const move = written && (await planMove(job, tree, written, blueprint));
  if (move) {
    await applyMove(job, tree, move, blueprint);
    return "snapshot";
  }
  await (await job.services.pool()).delete(tree.dir);
  await writeRoot(job, tree, blueprint, "own");
  return "checkout";
}
