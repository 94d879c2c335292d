import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { throwIfAborted } from "@treelease/resource-contract";
import { hasErrno, pathExists } from "@treelease/system";
import { invalid } from "../errors.js";
import { commit } from "../kernel/filesystem.js";
import { createSubvolume, renameEntry, subvolumeOf } from "../kernel/subvolumes.js";
import type { Root, SnapshotOptions } from "../types.js";
import type { Volume } from "../volume/volume.js";
import { limitOf } from "./inspect.js";
import { Job } from "./jobs.js";
import { checkRoot, takenError } from "./paths.js";
import { findFreeSlot, groupOf, NO_SLOT, rememberSlot, slotOf } from "./slots.js";

/** Makes a root out of sight. The rename to its path is the commit point, and `beforeShown` runs just before. */
export async function createRoot(
  volume: Volume,
  source: string | undefined,
  path: string,
  { limit = "own", sealed, signal }: SnapshotOptions,
  beforeShown: (id: number) => Promise<void>,
): Promise<Root> {
  if (await pathExists(path)) throw takenError(path);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const { slot, claimed: job } =
    limit === "own"
      ? await findFreeSlot(volume, (free) => Job.tryBegin(volume, `slot-${free}`))
      : { slot: await sharedSlot(volume, limit), claimed: await Job.begin(volume) };
  try {
    const hidden = sealed ? await job.beside(path) : job.inside;
    await createSubvolume(hidden, { group: groupOf(slot), source, sealed });
    // Unlike a snapshot, an empty subvolume commits nothing, and its slot would go on looking free.
    if (source === undefined) await commit(volume.path);
    const { id } = await subvolumeOf(hidden);
    await rememberSlot(volume, id, slot);
    await beforeShown(id);
    throwIfAborted(signal);
    await moveRoot(hidden, path);
    return { path, id, limitBytes: limitOf(volume, slot) };
  } finally {
    await job.end();
  }
}

export async function moveRoot(from: string, to: string): Promise<void> {
  await renameEntry("move", from, to).catch((error) => {
    throw hasErrno(error, "EEXIST") ? takenError(to) : error;
  });
}

async function sharedSlot(volume: Volume, limit: "ceiling" | { sharedWith: string }): Promise<number> {
  if (limit === "ceiling") return NO_SLOT;
  await checkRoot(volume.path, limit.sharedWith);
  const slot = await slotOf(volume, (await subvolumeOf(limit.sharedWith)).id);
  if (slot !== undefined) return slot;
  throw invalid(`${limit.sharedWith} was not made by the pool, and has no limit to share.`, "Name one of its roots.");
}
