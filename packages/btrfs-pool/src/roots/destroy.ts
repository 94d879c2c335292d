import { chmod, lstat, readdir, unlink } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { assertNoMountInside, hasErrno, sleep } from "@treelease/system";
import { withFolder } from "../kernel/calls.js";
import { flush } from "../kernel/filesystem.js";
import { destroySubvolume, isOutOfSpace, SUBVOLUME_INODE, setSealed, subvolumeOf } from "../kernel/subvolumes.js";
import { dropBallast } from "../space/ballast.js";
import type { Volume } from "../volume/volume.js";
import { isSubvolume } from "./paths.js";
import { forgetSlot } from "./slots.js";

const ATTEMPTS_WHEN_FULL = 6;

/** Deletes a hidden root, whatever it holds. It takes several steps, so the root must be out of everyone's sight. */
export async function destroyTree(volume: Volume, path: string): Promise<void> {
  if (!(await isSubvolume(path))) return;
  await assertNoMountInside(path);
  for (let attempt = 1; ; attempt++) {
    try {
      const id = await withFolder(dirname(path), (parent) => destroyIn(parent, Buffer.from(basename(path))));
      return await forgetSlot(volume, id);
    } catch (error) {
      if (!isOutOfSpace(error) || attempt === ATTEMPTS_WHEN_FULL) throw error;
      // Each attempt has unlinked what it could, which a limit allows; the room shows after a commit.
      await dropBallast(volume.path);
      await flush(volume.path);
      await sleep(20 * attempt);
    }
  }
}

async function destroyIn(parent: number, name: Buffer): Promise<number> {
  const path = pathIn(parent, name);
  await openUp(path);
  const { id, sealed } = await subvolumeOf(path);
  if (await tryDestroy(parent, name)) return id;
  if (sealed) {
    await setSealed(path, false);
    return destroyIn(parent, name);
  }
  const refusals: unknown[] = [];
  await empty(path, refusals);
  if (refusals.length > 0) throw refusals[0];
  await destroySubvolume(pathIn(parent, "."), name);
  return id;
}

/** False for a subvolume that is sealed, closed to its owner, holds others, or lies in a full root. */
export async function tryDestroy(parent: number, name: string | Buffer): Promise<boolean> {
  try {
    await destroySubvolume(pathIn(parent, "."), name);
    return true;
  } catch (error) {
    if (hasErrno(error, "ENOTEMPTY", "EROFS", "EACCES") || isOutOfSpace(error)) return false;
    throw error;
  }
}

/** Unlinks every file, which makes room in a root at its limit, and deletes every subvolume on the way. */
function empty(folder: Buffer, refusals: unknown[]): Promise<void> {
  return withFolder(folder, async (fd) => {
    for (const name of await readdir(pathIn(fd, "."), "buffer")) {
      const path = pathIn(fd, name);
      try {
        const stats = await lstat(path);
        if (!stats.isDirectory()) await unlink(path).catch(() => {});
        else if (stats.ino === SUBVOLUME_INODE) await destroyIn(fd, name);
        else await openUp(path).then(() => empty(path, refusals));
      } catch (error) {
        refusals.push(error);
      }
    }
  });
}

async function openUp(folder: Buffer): Promise<void> {
  const stats = await lstat(folder);
  if (!stats.isDirectory() || (stats.mode & 0o700) === 0o700) return;
  // If this fails and it matters, the next step says so.
  await chmod(folder, 0o700).catch(() => {});
}

/** By descriptor, so that neither depth nor a link swapped in higher up leads the walk astray. */
function pathIn(fd: number, name: string | Buffer): Buffer {
  return Buffer.concat([Buffer.from(`/proc/self/fd/${fd}/`), Buffer.from(name)]);
}
