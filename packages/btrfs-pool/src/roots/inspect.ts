import { unlessMissing } from "@treelease/system";
import { slotGroup, subvolumeGroup } from "../kernel/groups.js";
import { subvolumeOf } from "../kernel/subvolumes.js";
import type { RootUsage } from "../types.js";
import type { Volume } from "../volume/volume.js";
import { isSubvolume } from "./paths.js";
import { NO_SLOT, slotOf } from "./slots.js";

export async function inspectRoot(volume: Volume, path: string): Promise<RootUsage | undefined> {
  const subvolume = (await isSubvolume(path)) ? await unlessMissing(subvolumeOf(path)) : undefined;
  if (!subvolume) return undefined;
  const slot = (await slotOf(volume, subvolume.id)) ?? NO_SLOT;
  const ownBytes = await volume.sysfs.chargedBytes(subvolumeGroup(subvolume.id));
  const chargedBytes = slot === NO_SLOT ? ownBytes : await volume.sysfs.chargedBytes(slotGroup(slot));
  return { path, ...subvolume, limitBytes: limitOf(volume, slot), ownBytes, chargedBytes };
}

export function limitOf({ settings }: Volume, slot: number): number {
  return slot === NO_SLOT ? settings.ceilingBytes : settings.perRootBytes;
}
