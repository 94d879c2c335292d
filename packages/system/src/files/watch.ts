import { constants, readSync } from "node:fs";
import { mapInSlices } from "../concurrency.js";
import { hasErrno } from "../errno.js";
import { libc } from "../libc.js";
import { closeFile, readSmallText } from "./small.js";
import { findFolders } from "./touched.js";

export interface TreeWatch {
  /** Whether nothing in the tree has been changed, listed or opened since the watch began. */
  isQuiet(): boolean;
  close(): Promise<void>;
}

const O_CLOEXEC = 0o2_000_000;
/** Every inotify event but those of reading, on a folder that is no link. */
const CHANGES = 0x0fce | 0x0100_0000 | 0x0200_0000;
/** A folder hears nothing of a hard link made to its file, nor of a write through it. But whatever links files lists them first. */
const OPENS = 0x20;
/** The user's editors and build tools draw on the same supply of watches. */
const SHARE_OF_WATCHES = 1 / 4;

let calls: Record<"init" | "add", (...args: unknown[]) => number> | undefined;
let watchesInUse = 0;

/**
 * Has the kernel note any change in a tree, so that asking costs nothing, however large the tree is. `undefined` where
 * that cannot be had, or if `isAsExpected`, which runs once changes are being noted, says no. A watch keeps no program
 * alive and no file system mounted.
 */
export async function watchTree(dir: string, isAsExpected?: () => Promise<boolean>): Promise<TreeWatch | undefined> {
  if (process.platform !== "linux") return undefined;
  const [{ paths, starts }, supply] = await Promise.all([
    findFolders(dir),
    readSmallText("/proc/sys/fs/inotify/max_user_watches").then(Number, () => 0),
  ]);
  if (watchesInUse + starts.length > supply * SHARE_OF_WATCHES) return undefined;
  calls ??= {
    init: libc().library.func("int inotify_init1(int flags)"),
    add: libc().library.func("int inotify_add_watch(int fd, const void *path, uint32_t mask)"),
  };
  const { init, add } = calls;
  const fd = init(constants.O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return undefined;

  const count = starts.length;
  watchesInUse += count;
  let isQuiet = true;
  let closed: Promise<void> | undefined;
  const watch: TreeWatch = {
    isQuiet: () => (isQuiet &&= !closed && !hasEvents(fd)),
    close() {
      if (!closed) watchesInUse -= count;
      closed ??= closeFile(fd);
      return closed;
    },
  };
  // The walk has just left each folder in memory, so these calls wait for no disk.
  const listenFor = async (events: number): Promise<boolean> =>
    (await mapInSlices(starts, (start) => add(fd, paths.subarray(start), events))).every((id) => id >= 0);
  const isFit = !isAsExpected || ((await listenFor(CHANGES)) && (await isAsExpected().catch(() => false)));
  if (isFit && (await listenFor(CHANGES | OPENS))) return watch;
  await watch.close();
  return undefined;
}

function hasEvents(fd: number): boolean {
  try {
    return readSync(fd, Buffer.allocUnsafe(512)) > 0;
  } catch (error) {
    return !hasErrno(error, "EAGAIN");
  }
}
