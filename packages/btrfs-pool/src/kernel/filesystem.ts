import { hasErrno } from "@treelease/system";
import { call, numberAt, request, struct, withFolder } from "./calls.js";
import { inWave } from "./waves.js";

const SYNC = request("none", 8, 0);
const WAIT_SYNC = request("write", 22, 8);
const START_SYNC = request("read", 24, 8);
const FS_INFO = request("read", 31, 1024);
const SUBVOL_SYNC_WAIT = request("write", 65, 16);
const FITRIM = request("both", 121, 24, 0x58);
const COUNT_QUEUED = 2;

export async function describeFilesystem(path: string): Promise<{ uuid: string; deviceCount: number }> {
  const info = struct(1024);
  await withFolder(path, (fd) => call("ioctl", `examine ${path}`, fd, FS_INFO, info));
  return { uuid: formatUuid(info.subarray(16, 32)), deviceCount: numberAt(info, 8) };
}

function formatUuid(bytes: Buffer): string {
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Commits the running transaction, without waiting for anybody's unwritten data. */
export function commit(path: string): Promise<unknown> {
  const transaction = struct(8);
  return withFolder(path, (fd) =>
    inWave(async () => {
      await call("ioctl", `commit ${path}`, fd, START_SYNC, transaction);
      await call("ioctl", `commit ${path}`, fd, WAIT_SYNC, transaction);
    }),
  );
}

/** Writes all data, commits, and wakes the cleaner that frees deleted subvolumes. */
export function flush(path: string): Promise<unknown> {
  return withFolder(path, (fd) => inWave(() => call("ioctl", `flush ${path}`, fd, SYNC, null)));
}

/** Writes back and commits all that is pending on the file system of a folder. With nothing pending it returns at once. */
export async function flushVolume(path: string): Promise<void> {
  await withFolder(path, (fd) => inWave(() => call("syncfs", `flush the file system of ${path}`, fd)));
}

/** How many deleted subvolumes wait for the cleaner. Kernels before 6.13 do not say. */
export async function countQueuedDeletions(path: string): Promise<number | undefined> {
  const args = struct(16, 0, COUNT_QUEUED);
  try {
    await withFolder(path, (fd) => call("ioctl", `examine ${path}`, fd, SUBVOL_SYNC_WAIT, args));
    return args.readUInt32LE(12);
  } catch (error) {
    if (hasErrno(error, "ENOTTY")) return undefined;
    throw error;
  }
}

/** Hands all free space back to the device at once. Needs root. */
export async function trim(path: string): Promise<void> {
  const everything = struct(24, 0, 2n ** 64n - 1n);
  await withFolder(path, (fd) => inWave(() => call("ioctl", `trim ${path}`, fd, FITRIM, everything))).catch((error) => {
    if (!hasErrno(error, "ENOTSUP", "EPERM")) throw error;
  });
}
