import type { AdmissionOptions } from "@treelease/btrfs-pool";
import { isTreeleaseError } from "@treelease/resource-contract";
import type { Job } from "../job.js";
import { discardSpares } from "../spares/discard.js";
import type { Blueprint } from "./blueprint.js";
import { listRemovable, measureTree } from "./room.js";
import { type Tree, writeTree } from "./tree.js";

/**
 * Writes a whole tree into a new root on the pool. A template has no limit but the pool's: what it wrote stays charged to
 * it for as long as any snapshot shares that.
 */
export async function writeRoot(job: Job, tree: Tree, blueprint: Blueprint, limit: "own" | "ceiling"): Promise<void> {
  const pool = await job.services.pool();
  const bytes = await measureTree(job, blueprint);
  const reservation = await admitted(job, (admission) =>
    pool.reserve({ ...admission, bytes, purpose: "a git checkout" }),
  );
  try {
    await pool.create(tree.dir, { signal: job.signal, reservation, limit });
    await writeTree(job, tree, blueprint);
  } finally {
    await reservation.release();
  }
}

/** Asks the pool for something. If it is full, the spares and templates that nobody is at work on go first. */
export async function admitted<T>(job: Job, ask: (admission: AdmissionOptions) => Promise<T>): Promise<T> {
  const admission = { signal: job.signal, removable: () => listRemovable(job) };
  try {
    return await ask(admission);
  } catch (error) {
    if (!isTreeleaseError(error, "resource_exhausted") || job.purpose === "spare") throw error;
    await discardSpares(job.services, ({ site }) => site.onPool, job.env);
    return ask(admission);
  }
}
