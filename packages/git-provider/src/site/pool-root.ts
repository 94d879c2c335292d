import type { Job } from "../job.js";
import { listRemovable, measureTree } from "./room.js";
import { type Blueprint, type Tree, writeTree } from "./tree.js";

/** Writes a whole tree into a new root on the pool. */
export async function writeRoot(job: Job, tree: Tree, blueprint: Blueprint): Promise<void> {
  const pool = await job.services.pool();
  const admission = { signal: job.signal, removable: () => listRemovable(job) };
  const bytes = Math.min(await measureTree(job, blueprint), pool.perRootBytes);
  const reservation = await pool.reserve({ ...admission, bytes, purpose: "a git checkout" });
  try {
    await pool.create(tree.dir, { ...admission, reservation });
    await writeTree(job, tree, blueprint);
  } finally {
    await reservation.release();
  }
}
