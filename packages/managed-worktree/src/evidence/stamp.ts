import { createHash } from "node:crypto";
import { closeSync, constants, open } from "node:fs";
import { promisify } from "node:util";
import { baselineEnv } from "@treelease/resource-contract";
import { type Libc, libc, runProcess, unlessMissing } from "@treelease/system";

const IOCTL = "int ioctl(int fd, unsigned long request, void *argument)";
const SYNCFS = "int syncfs(int fd)";
// The layouts of linux/btrfs.h.
const GET_SUBVOL_INFO = { request: 0x81f8943c, bytes: 504, uuid: 296, ctransid: 344, ctime: 376 };
const GET_SUBVOL_ROOTREF = { request: 0xd000943d, bytes: 4096, numItems: 4088 };

// The callback form: a scan opens every root, and `fs/promises` triples the cost.
const openFd = promisify(open);

/**
 * Names the state of a whole subvolume, at the price of one ioctl: Btrfs moves a subvolume's change time whenever it
 * records a change to an inode in it. A buffered write is recorded only when it is written back, so a stamp vouches
 * for the present only after `flushVolume`. It does not see into nested subvolumes. Undefined for a missing root.
 */
export function readStamp(root: string): Promise<string | undefined> {
  const { request, bytes, uuid, ctransid, ctime } = GET_SUBVOL_INFO;
  return withDirectory(root, (fd) => {
    const info = Buffer.allocUnsafe(bytes);
    if (native(IOCTL)(fd, request, info) !== 0) throw new Error(`${root} is not a Btrfs subvolume.`);
    const field = (offset: number, length: number): string => info.toString("hex", offset, offset + length);
    return field(uuid, 16) + field(ctransid, 8) + field(ctime, 12);
  });
}

export async function mayHoldSubvolumes(root: string): Promise<boolean> {
  const { request, bytes, numItems } = GET_SUBVOL_ROOTREF;
  const refs = Buffer.alloc(bytes);
  return (await withDirectory(root, (fd) => native(IOCTL)(fd, request, refs))) !== 0 || refs[numItems] !== 0;
}

/** The slow way, which sees into nested subvolumes: the change time of every file. */
export async function stampByWalking(root: string): Promise<string> {
  const hash = createHash("sha256");
  const onStdout = (chunk: Buffer): unknown => hash.update(chunk);
  await runProcess("find", [root, "-printf", "%i %s %C@\\n"], { env: baselineEnv(), onStdout });
  return hash.digest("hex");
}

/** Writes back and commits all that is pending on the volume. With nothing pending it returns at once. */
export async function flushVolume(path: string): Promise<void> {
  const status = await withDirectory(path, promisify(native(SYNCFS).async) as (fd: number) => Promise<number>);
  if (status !== 0) throw new Error(`Could not flush the file system of ${path}.`);
}

/**
 * Opening may read the disk, so it runs off the event loop. It leaves in memory what the two ioctls read, and closing
 * a directory waits for nothing: those take microseconds, where a trip to the thread pool would triple a scan's time.
 */
async function withDirectory<T>(path: string, use: (fd: number) => T | Promise<T>): Promise<T | undefined> {
  const fd = await unlessMissing(openFd(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return undefined;
  try {
    return await use(fd);
  } finally {
    closeSync(fd);
  }
}

type NativeFunction = ReturnType<Libc["library"]["func"]>;
const declared = new Map<string, NativeFunction>();

function native(prototype: string): NativeFunction {
  const known = declared.get(prototype) ?? libc().library.func(prototype);
  declared.set(prototype, known);
  return known;
}
