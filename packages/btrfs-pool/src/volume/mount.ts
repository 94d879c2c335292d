import { readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { isTreeleaseError } from "@treelease/resource-contract";
import { pathExists } from "@treelease/system";
import { invalid, noPoolError } from "../errors.js";
import { flush, trim } from "../kernel/filesystem.js";
import { removeStrandedGroups } from "../roots/slots.js";
import type { MountOptions, MountResult } from "../types.js";
import { notedImage, noteImage } from "./note.js";
import { assertRoot, isInFstab, tool } from "./tools.js";
import { findVolume, type Volume } from "./volume.js";

export const MOUNT_OPTIONS = "noatime,nodev,nosuid,discard=async,user_subvol_rm_allowed";
const MOUNT_HINT = "Mounting needs loop devices, Btrfs in the kernel, and CAP_SYS_ADMIN, which a container may lack.";

/** Mounts the image that the mount point remembers, or else what /etc/fstab names for it. */
export async function mountPool(options: MountOptions): Promise<MountResult> {
  const mounted = await findUnlessUnmounted(options.path);
  if (mounted) return { path: mounted.path, changed: false };
  assertRoot("mount");
  const path = await realpath(options.path);
  // Whoever owns the folder can write its note, and root mounts nothing on another user's word.
  const { uid, mode } = await stat(path);
  const image = uid === 0 && (mode & 0o022) === 0 ? await notedImage(path) : undefined;
  if (image !== undefined) {
    if (isAbsolute(image) && !(await pathExists(image))) {
      throw invalid(
        `The pool's image ${image} is missing.`,
        "If it has moved, run treelease pool init with its new path.",
      );
    }
    await mountImage(image, path);
  } else if (await isInFstab(path)) await tool("mount", ["--target", path], MOUNT_HINT);
  else throw noPoolError(path);
  await removeStrandedGroups(await findVolume(path));
  return { path, changed: true };
}

/** Unmounts a pool that nothing uses, after handing its free space back. The loop device goes with it. */
export async function unmountPool(options: MountOptions): Promise<MountResult> {
  const volume = await findUnlessUnmounted(options.path);
  if (!volume) return { path: await realpath(options.path), changed: false };
  assertRoot("unmount");
  const { path, backing, settings } = volume;
  // A volume that has failed can do neither, and must still be unmounted.
  await flush(path)
    .then(() => trim(path))
    .catch(() => {});
  await tool("umount", [path], `Stop whatever uses the pool (fuser -vm ${path}), then try again.`);
  await noteImage(path, backing?.image ?? `UUID=${settings.uuid}`);
  return { path, changed: true };
}

/** `image` is a file's path, or `UUID=...` for an adopted device. */
export async function mountImage(image: string, path: string): Promise<void> {
  await assertEmptyMountPoint(path);
  const options = isAbsolute(image) ? `loop,${MOUNT_OPTIONS}` : MOUNT_OPTIONS;
  await tool("mount", ["-t", "btrfs", "-o", options, "--source", image, "--target", path], MOUNT_HINT);
}

export async function assertEmptyMountPoint(path: string): Promise<void> {
  const [name] = await readdir(path);
  if (name === undefined) return;
  throw invalid(`${path} holds ${JSON.stringify(name)}, which a mount would hide.`, "Use an empty folder.");
}

async function findUnlessUnmounted(path: string): Promise<Volume | undefined> {
  try {
    return await findVolume(path);
  } catch (error) {
    if (isTreeleaseError(error) && error.reason === "pool_unmounted") return undefined;
    throw error;
  }
}
