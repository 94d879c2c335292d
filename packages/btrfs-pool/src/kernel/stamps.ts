import { closeSync, constants } from "node:fs";
import { openFile, unlessMissing } from "@treelease/system";
import { native, numberAt, request } from "./calls.js";
import { subvolumeGroup } from "./groups.js";
import type { Sysfs } from "./sysfs.js";

export const INFO_BYTES = 504;
export const GET_SUBVOL_INFO = request("read", 60, INFO_BYTES);
const INFO_AT = { uuid: 296, ctransid: 344, ctime: 376 };
const GET_SUBVOL_ROOTREF = request("both", 61, 4096);
const ROOTREF_COUNT_AT = 4088;

/**
 * Names the state of a whole root, at the price of one ioctl: Btrfs moves a subvolume's change time whenever it
 * records a change to an inode in it. A buffered write is recorded only when it is written back, so a stamp vouches
 * for the present only after `flushVolume`. It does not see into nested subvolumes. Undefined for a missing root.
 */
export function readStamp(root: string): Promise<string | undefined> {
  return withRoot(root, (fd) => stampIn(infoOf(fd, root)));
}

/** A stamp that vouches for the present without a flush. Undefined too while the root has data to write back. */
export async function readSettledStamp(root: string, sysfs: Sysfs): Promise<string | undefined> {
  // In this order: a write is charged as pending from before it is made until after it has moved the stamp.
  const id = await withRoot(root, (fd) => numberAt(infoOf(fd, root), 0));
  return id !== undefined && (await sysfs.isSettled(subvolumeGroup(id))) ? readStamp(root) : undefined;
}

export async function mayHoldSubvolumes(root: string): Promise<boolean> {
  const refs = Buffer.alloc(4096);
  const status = await withRoot(root, (fd) => native("ioctl")(fd, GET_SUBVOL_ROOTREF, refs));
  return status !== 0 || refs[ROOTREF_COUNT_AT] !== 0;
}

function infoOf(fd: number, root: string): Buffer {
  const info = Buffer.allocUnsafe(INFO_BYTES);
  if (native("ioctl")(fd, GET_SUBVOL_INFO, info) !== 0) throw new Error(`${root} is not a Btrfs subvolume.`);
  return info;
}

function stampIn(info: Buffer): string {
  const field = (offset: number, length: number): string => info.toString("hex", offset, offset + length);
  return field(INFO_AT.uuid, 16) + field(INFO_AT.ctransid, 8) + field(INFO_AT.ctime, 12);
}

/**
 * Opening may read the disk, so it runs off the event loop. It leaves in memory what the two ioctls read, and closing
 * a directory waits for nothing: those take microseconds, where a trip to the thread pool would triple a scan's time.
 */
async function withRoot<T>(path: string, use: (fd: number) => T): Promise<T | undefined> {
  const fd = await unlessMissing(openFile(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return undefined;
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}
