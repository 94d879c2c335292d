import { chmod, lchown, lstat, mkdir, readdir, stat } from "node:fs/promises";
import { formatBytes } from "@treelease/resource-contract";
import { diskSpaceAt, mapConcurrently, unlessMissing } from "@treelease/system";
import { invalid } from "../errors.js";
import { withFolder } from "../kernel/calls.js";
import { commit, describeFilesystem } from "../kernel/filesystem.js";
import { CEILING_GROUP, defineGroup, enableSimpleQuotas, slotGroup } from "../kernel/groups.js";
import { SUBVOLUME_INODE, subvolumeOf, TOP_LEVEL_ID } from "../kernel/subvolumes.js";
import { Sysfs } from "../kernel/sysfs.js";
import { removeStrandedGroups } from "../roots/slots.js";
import { createBallast } from "../space/ballast.js";
import { OWN_FOLDER, ownPath, SETTINGS_ID, type Settings, settingsStore } from "./settings.js";
import { findVolume, isBtrfs } from "./volume.js";

export interface Owner {
  uid: number;
  gid: number;
}

/** What the volume must have beyond the ceiling, so that a pool at its ceiling is not also out of space. */
const SPARE_BYTES = 128 * 2 ** 20;

/** Quotas count a whole volume, and only what is written after they begin: it must be ours alone, from the start. */
export async function assertDedicated(path: string, { isPool }: { isPool: boolean }): Promise<void> {
  const refuse = (why: string): Error =>
    invalid(
      `The volume at ${path} cannot be a pool: ${why}`,
      "Use an empty Btrfs volume, or --image and another folder.",
    );
  if (!(await isBtrfs(path))) throw refuse("it is not Btrfs.");
  if ((await describeFilesystem(path)).deviceCount !== 1) throw refuse("it has several devices.");
  if ((await subvolumeOf(path)).id !== TOP_LEVEL_ID || (await stat(path)).ino !== SUBVOLUME_INODE) {
    throw refuse("only a part of it is mounted there.");
  }
  if ((await unlessMissing(lstat(ownPath(path))))?.isDirectory() === false)
    throw refuse(`${OWN_FOLDER} is not a folder.`);
  const foreign = isPool ? undefined : (await readdir(path)).find((name) => name !== OWN_FOLDER);
  if (foreign !== undefined) throw refuse(`it holds ${JSON.stringify(foreign)}.`);
}

/** Every step can be repeated. The settings are written last: until then it is not a pool. */
export async function provision(path: string, settings: Settings, owner: Owner, before?: Settings): Promise<void> {
  const { ceilingBytes, perRootBytes, slotCount, uuid } = settings;
  const { totalBytes } = await diskSpaceAt(path);
  if (totalBytes < ceilingBytes + SPARE_BYTES) {
    const message = `The volume has ${formatBytes(totalBytes)}, too little for a ceiling of ${formatBytes(ceilingBytes)}.`;
    throw invalid(message, `Give a --ceiling at least ${formatBytes(SPARE_BYTES)} below its size.`);
  }
  const mode = await new Sysfs(uuid).quotaMode();
  if (mode !== undefined && mode !== "squota") {
    throw invalid(`${path} has full quotas, and a pool needs simple ones.`, `Run btrfs quota disable ${path} first.`);
  }
  const changesOwner = before !== undefined && before.ownerUid !== owner.uid;
  if (before && (mode === undefined || changesOwner) && (await holdsRoots(path))) {
    const why = changesOwner ? "belong to its present owner" : "were written before quotas were switched off";
    throw invalid(`The pool at ${path} holds roots that ${why}.`, "Release them all first, or make a new pool.");
  }

  await withFolder(path, async (fd) => {
    if (mode === undefined) await enableSimpleQuotas(fd);
    await defineGroup(fd, CEILING_GROUP, ceilingBytes);
    const slots = Array.from({ length: slotCount }, (_, index) => index + 1);
    await mapConcurrently(slots, 2, (slot) => defineGroup(fd, slotGroup(slot), perRootBytes, CEILING_GROUP));
  });
  for (const folder of ["jobs", "slots"]) await mkdir(ownPath(path, folder), { recursive: true, mode: 0o700 });
  await createBallast(path, { anew: mode === undefined });
  await settingsStore(path).write(SETTINGS_ID, settings, { durable: false });
  // By descriptor: the owner can swap a link in, and root must give away nothing outside the pool.
  await withFolder(ownPath(path), async (fd) => {
    const own = `/proc/self/fd/${fd}`;
    for (const name of [".", ...(await readdir(own))]) await lchown(`${own}/${name}`, owner.uid, owner.gid);
  });
  await lchown(path, owner.uid, owner.gid);
  if (!before) await chmod(path, 0o700);
  await commit(path);
  await removeStrandedGroups(await findVolume(path));
}

/** Whether any area holds a root. */
async function holdsRoots(folder: string): Promise<boolean> {
  for (const entry of (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? []) {
    const path = `${folder}/${entry.name}`;
    if (entry.name === OWN_FOLDER) continue;
    if (entry.isDirectory() && ((await stat(path)).ino === SUBVOLUME_INODE || (await holdsRoots(path)))) return true;
  }
  return false;
}
