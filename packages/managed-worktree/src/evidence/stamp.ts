import { close, constants, open } from "node:fs";
import { promisify } from "node:util";
import { libc, unlessMissing } from "@treelease/system";

const IOCTL = "int ioctl(int fd, unsigned long request, void *argument)";
const SYNCFS = "int syncfs(int fd)";
// The layouts of linux/btrfs.h.
const GET_SUBVOL_INFO = { request: 0x81f8943c, bytes: 504, uuid: 296, ctransid: 344, ctime: 376 };
const GET_SUBVOL_ROOTREF = { request: 0xd000943d, bytes: 4096, numItems: 4088 };

// The callback forms: a scan opens every root, and `fs/promises` triples the cost.
const [openFd, closeFd] = [promisify(open), promisify(close)];

/**
 * Names the state of a whole subvolume, at the price of one ioctl: Btrfs moves a subvolume's change time whenever it
 * records a change to an inode in it. A buffered write is recorded only when it is written back, so a stamp vouches
 * for the present only after `flushVolume`. It does not see into nested subvolumes. Undefined for a missing root.
 */
export function readStamp(root: string): Promise<string | undefined> {
  const { request, bytes, uuid, ctransid, ctime } = GET_SUBVOL_INFO;
  return withDirectory(root, async (fd) => {
    const info = Buffer.alloc(bytes);
    if ((await call(IOCTL, fd, request, info)) !== 0) throw new Error(`${root} is not a Btrfs subvolume.`);
    const field = (offset: number, length: number): string => info.toString("hex", offset, offset + length);
    return field(uuid, 16) + field(ctransid, 8) + field(ctime, 12);
  });
}

export async function mayHoldSubvolumes(root: string): Promise<boolean> {
  const { request, bytes, numItems } = GET_SUBVOL_ROOTREF;
  const refs = Buffer.alloc(bytes);
  return (await withDirectory(root, (fd) => call(IOCTL, fd, request, refs))) !== 0 || refs[numItems] !== 0;
}

/** Writes back and commits all that is pending on the volume. With nothing pending it returns at once. */
export async function flushVolume(path: string): Promise<void> {
  if ((await withDirectory(path, (fd) => call(SYNCFS, fd))) !== 0)
    throw new Error(`Could not flush the pool at ${path}.`);
}

async function withDirectory<T>(path: string, use: (fd: number) => Promise<T>): Promise<T | undefined> {
  const fd = await unlessMissing(openFd(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return undefined;
  try {
    return await use(fd);
  } finally {
    await closeFd(fd);
  }
}

const functions = new Map<string, (...args: unknown[]) => Promise<unknown>>();

/** Calls the C library off the event loop: a flush may take seconds. */
function call(declaration: string, ...args: unknown[]): Promise<unknown> {
  const known = functions.get(declaration) ?? promisify(libc().library.func(declaration).async);
  functions.set(declaration, known as (...args: unknown[]) => Promise<unknown>);
  return known(...args);
}
