import { closeSync, constants, open } from "node:fs";
import { promisify } from "node:util";
import { unlessMissing } from "@treelease/system";
import { native, request } from "./calls.js";

export const INFO_BYTES = 504;
export const GET_SUBVOL_INFO = request("read", 60, INFO_BYTES);
const INFO_AT = { uuid: 296, ctransid: 344, ctime: 376 };
const GET_SUBVOL_ROOTREF = request("both", 61, 4096);
const ROOTREF_COUNT_AT = 4088;

// The callback form: a scan opens every root, and `fs/promises` triples the cost.
const openFd = promisify(open);

/**
 * Names the state of a whole root, at the price of one ioctl: Btrfs moves a subvolume's change time whenever it
 * records a change to an inode in it. A buffered write is recorded only when it is written back, so a stamp vouches
 * for the present only after `flushVolume`. It does not see into nested subvolumes. Undefined for a missing root.
 */
export function readStamp(root: string): Promise<string | undefined> {
  return withRoot(root, (fd) => {
    const info = Buffer.allocUnsafe(INFO_BYTES);
    if (native("ioctl")(fd, GET_SUBVOL_INFO, info) !== 0) throw new Error(`${root} is not a Btrfs subvolume.`);
    const field = (offset: number, length: number): string => info.toString("hex", offset, offset + length);
    return field(INFO_AT.uuid, 16) + field(INFO_AT.ctransid, 8) + field(INFO_AT.ctime, 12);
  });
}

export async function mayHoldSubvolumes(root: string): Promise<boolean> {
  const refs = Buffer.alloc(4096);
  const status = await withRoot(root, (fd) => native("ioctl")(fd, GET_SUBVOL_ROOTREF, refs));
  return status !== 0 || refs[ROOTREF_COUNT_AT] !== 0;
}

/**
 * Opening may read the disk, so it runs off the event loop. It leaves in memory what the two ioctls read, and closing
 * a directory waits for nothing: those take microseconds, where a trip to the thread pool would triple a scan's time.
 */
async function withRoot<T>(path: string, use: (fd: number) => T): Promise<T | undefined> {
  const fd = await unlessMissing(openFd(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return undefined;
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}
