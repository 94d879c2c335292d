import { realpath, statfs } from "node:fs/promises";
import { resolve } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { hasErrno, mountOf, unlessMissing } from "@treelease/system";
import { noPoolError, unmountedError } from "../errors.js";
import { assertBtrfsPlatform } from "../kernel/calls.js";
import { describeFilesystem } from "../kernel/filesystem.js";
import { Sysfs } from "../kernel/sysfs.js";
import { notedImage } from "./note.js";
import { SETTINGS_ID, type Settings, settingsStore } from "./settings.js";
import { isInFstab } from "./tools.js";

const BTRFS_MAGIC = 0x9123683e;

/** A pool as found mounted. It holds nothing open, so it never keeps the volume from being unmounted. */
export interface Volume {
  readonly path: string;
  readonly sysfs: Sysfs;
  /** As last read by `refreshVolume`. */
  settings: Settings;
  /** The image, and the mount point of the file system that holds it, which any user may examine. */
  readonly backing: { image: string; mountPoint: string } | undefined;
}

export async function findVolume(givenPath: string): Promise<Volume> {
  assertBtrfsPlatform();
  const path = await unlessMissing(realpath(givenPath));
  if (path === undefined) throw noPoolError(resolve(givenPath));
  const settings = await readSettings(path);
  if (!settings || !(await isBtrfs(path)) || (await describeFilesystem(path)).uuid !== settings.uuid) {
    const isMountPoint = (await mountOf(path))?.mountPoint === path;
    const isExpected = !isMountPoint && ((await notedImage(path)) !== undefined || (await isInFstab(path)));
    throw isExpected ? unmountedError(path) : noPoolError(path);
  }
  const sysfs = new Sysfs(settings.uuid);
  const image = await sysfs.image();
  const holder = image === undefined ? undefined : await mountOf(image);
  return { path, sysfs, settings, backing: image && holder ? { image, mountPoint: holder.mountPoint } : undefined };
}

/** Whether the same volume is still mounted. It also takes up limits that root has changed since. */
export async function refreshVolume(volume: Volume): Promise<boolean> {
  const settings = await readSettings(volume.path);
  if (settings?.uuid !== volume.settings.uuid) return false;
  volume.settings = settings;
  return true;
}

export async function isBtrfs(path: string): Promise<boolean> {
  return (await statfs(path)).type >>> 0 === BTRFS_MAGIC;
}

async function readSettings(path: string): Promise<Settings | undefined> {
  try {
    return await settingsStore(path).read(SETTINGS_ID);
  } catch (cause) {
    if (!hasErrno(cause, "EACCES")) throw cause;
    throw new TreeleaseError("resource_unavailable", `This user may not read the pool at ${path}.`, {
      hint: "Run as the user that was given to treelease pool init --owner.",
      permanent: true,
      reason: "not_owner",
      cause,
    });
  }
}
