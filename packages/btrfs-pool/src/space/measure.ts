import { diskSpaceAt } from "@treelease/system";
import { CEILING_GROUP } from "../kernel/groups.js";
import type { PoolSpace } from "../types.js";
import type { Volume } from "../volume/volume.js";

/**
 * What the pool has left. `reservedBytes` must have been read before: bytes move from reserved to pending to
 * allocated, so reading in that order loses sight of none.
 */
export async function measureSpace(volume: Volume, reservedBytes: number): Promise<PoolSpace> {
  const { path, sysfs, backing } = volume;
  const { ceilingBytes, headroomBytes } = volume.settings;
  const pendingBytes = await sysfs.pendingBytes(CEILING_GROUP);
  const [allocatedBytes, inside, outside] = await Promise.all([
    sysfs.allocatedBytes(),
    diskSpaceAt(path),
    backing && diskSpaceAt(backing.mountPoint),
  ]);
  const usedBytes = allocatedBytes + pendingBytes;
  // The image is sparse: what is promised inside it has yet to come out of the file system that holds it.
  const backingBytes = outside ? outside.freeBytes - reservedBytes - pendingBytes : Number.POSITIVE_INFINITY;
  const balances = {
    ceiling: ceilingBytes - usedBytes - reservedBytes,
    volume: inside.freeBytes - reservedBytes,
    backing: backingBytes - headroomBytes,
  };
  const balanceBytes = Math.min(...Object.values(balances));
  return {
    ceilingBytes,
    usedBytes,
    reservedBytes,
    availableBytes: Math.max(balanceBytes, 0),
    balanceBytes,
    limitedBy: (["backing", "volume"] as const).find((name) => balances[name] === balanceBytes) ?? "ceiling",
    backing: backing && { image: backing.image, freeBytes: Math.max(backingBytes, 0), headroomBytes },
  };
}
