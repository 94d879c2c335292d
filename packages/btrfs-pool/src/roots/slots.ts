import { randomInt } from "node:crypto";
import { readdir, readlink, rm, symlink } from "node:fs/promises";
import { TreeleaseError } from "@treelease/resource-contract";
import { hasErrno, unlessMissing } from "@treelease/system";
import { withFolder } from "../kernel/calls.js";
import { CEILING_GROUP, removeGroup, slotGroup, subvolumeGroup } from "../kernel/groups.js";
import { TOP_LEVEL_ID } from "../kernel/subvolumes.js";
import { limitProblem, refuseIf } from "../volume/health.js";
import { ownPath } from "../volume/settings.js";
import type { Volume } from "../volume/volume.js";

// A slot is a quota group with the per-root limit, made ahead by root. The kernel alone knows whether one is free:
// it is once nothing is charged to it. It will not tell a user which slot a subvolume is in, so a link remembers.

/** Where a root's bytes are charged: a slot's number, or this for the ceiling alone. */
export const NO_SLOT = 0;

export function groupOf(slot: number): bigint {
  return slot === NO_SLOT ? CEILING_GROUP : slotGroup(slot);
}

/** Finds a free slot. `claim` must exclude other claimants until the new root shows in the slot's usage. */
export async function findFreeSlot<Claim extends { end(): Promise<void> }>(
  volume: Volume,
  claim: (slot: number) => Promise<Claim | undefined>,
): Promise<{ slot: number; claimed: Claim }> {
  const { path, sysfs, settings } = volume;
  const { slotCount, perRootBytes } = settings;
  const start = randomInt(slotCount);
  for (let step = 0; step < slotCount; step++) {
    const slot = ((start + step) % slotCount) + 1;
    // After a first miss the pool may be crowded, and looking is cheaper than claiming.
    if (step > 0 && !(await sysfs.isEmpty(slotGroup(slot)))) continue;
    const claimed = await claim(slot);
    if (!claimed) continue;
    const [isEmpty, limitBytes] = await Promise.all([
      sysfs.isEmpty(slotGroup(slot)),
      sysfs.limitBytes(slotGroup(slot)),
    ]);
    if (isEmpty && limitBytes === perRootBytes) return { slot, claimed };
    await claimed.end();
    if (limitBytes !== perRootBytes) refuseIf(limitProblem(path, "per-root limit", limitBytes, perRootBytes));
  }
  throw new TreeleaseError("resource_exhausted", `All ${slotCount} of the pool's per-root quota groups are in use.`, {
    hint: "Release some workspaces or worktrees. A ceiling above 2 GiB has one group for each 4 MiB.",
    reason: "no_free_group",
  });
}

export async function rememberSlot({ path }: Volume, id: number, slot: number): Promise<void> {
  const link = ownPath(path, "slots", String(id));
  try {
    await symlink(String(slot), link);
  } catch (error) {
    if (!hasErrno(error, "EEXIST")) throw error;
    // The kernel reuses the highest numbers after a remount.
    await rm(link);
    await symlink(String(slot), link);
  }
}

export async function slotOf({ path }: Volume, id: number): Promise<number | undefined> {
  const slot = await unlessMissing(readlink(ownPath(path, "slots", String(id))));
  return slot === undefined ? undefined : Number(slot);
}

export function forgetSlot({ path }: Volume, id: number): Promise<void> {
  return rm(ownPath(path, "slots", String(id)), { force: true });
}

/** Forgets the slots of roots that are gone: those deleted by hand, or by a process that was then killed. */
export async function forgetDeletedRoots(volume: Volume): Promise<void> {
  const remembered = (await readdir(ownPath(volume.path, "slots"))).map(Number);
  const present = new Set(await volume.sysfs.subvolumeIds());
  if (present.size > 0) for (const id of remembered) if (!present.has(id)) await forgetSlot(volume, id);
}

/** The kernel keeps the group of a subvolume that was deleted while others shared its data, even once it is empty. */
export async function removeStrandedGroups({ path, sysfs }: Volume): Promise<number> {
  let count = 0;
  for (const id of await sysfs.subvolumeIds()) {
    const group = subvolumeGroup(id);
    if (id === TOP_LEVEL_ID || !(await sysfs.isEmpty(group))) continue;
    if (await withFolder(path, (fd) => removeGroup(fd, group))) count++;
  }
  return count;
}
