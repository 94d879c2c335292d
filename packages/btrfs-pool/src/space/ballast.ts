import { rm, stat } from "node:fs/promises";
import { pathExists, unlessMissing } from "@treelease/system";
import { allocate } from "../kernel/calls.js";
import { commit } from "../kernel/filesystem.js";
import { CEILING_GROUP } from "../kernel/groups.js";
import { createSubvolume, destroySubvolume, isOutOfSpace } from "../kernel/subvolumes.js";
import { ownPath } from "../volume/settings.js";

// Unsealing a root, or deleting a subvolume inside one, is a write that the ceiling refuses. The ballast is room
// under the ceiling that no writer can take, and that cleanup gives up when it needs some.

const BALLAST_BYTES = 2 ** 20;

export async function createBallast(pool: string, { anew }: { anew: boolean }): Promise<void> {
  const exists = await pathExists(ownPath(pool, "ballast"));
  if (exists && !anew) return;
  if (exists) await destroySubvolume(ownPath(pool), "ballast");
  await createSubvolume(ownPath(pool, "ballast"), { group: CEILING_GROUP });
  await fillBallast(pool);
}

/** Takes the room back, if there is any. */
export async function fillBallast(pool: string): Promise<void> {
  const path = ownPath(pool, "ballast", "room");
  if ((await unlessMissing(stat(path)))?.size === BALLAST_BYTES) return;
  try {
    await allocate(path, BALLAST_BYTES);
  } catch (error) {
    if (!isOutOfSpace(error)) throw error;
    await rm(path, { force: true });
  }
}

export async function dropBallast(pool: string): Promise<void> {
  await rm(ownPath(pool, "ballast", "room"), { force: true });
  await commit(pool);
}
