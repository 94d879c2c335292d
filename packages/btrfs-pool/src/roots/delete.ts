import { basename, dirname } from "node:path";
import { messageOf, TreeleaseError } from "@treelease/resource-contract";
import { assertNoMountInside, hasErrno, pathExists } from "@treelease/system";
import { invalid } from "../errors.js";
import { withFolder } from "../kernel/calls.js";
import { isOutOfSpace, subvolumeOf } from "../kernel/subvolumes.js";
import type { Volume } from "../volume/volume.js";
import { moveRoot } from "./create.js";
import { destroyTree, tryDestroy } from "./destroy.js";
import { Job } from "./jobs.js";
import { isSubvolume } from "./paths.js";
import { forgetSlot } from "./slots.js";

/** The root leaves its path in one step, so that a crash never leaves half of one, or an unsealed one, in sight. */
export async function deleteRoot(volume: Volume, path: string): Promise<void> {
  await assertNoMountInside(path);
  if (!(await isSubvolume(path))) {
    if (!(await pathExists(path)) || (await isSubvolume(path))) return;
    throw invalid(`${path} is not a root.`, "The pool deletes only subvolumes. Nothing was touched.", "not_a_root");
  }
  try {
    if (!(await deleteAtOnce(volume, path))) await deleteInSteps(volume, path);
  } catch (cause) {
    if (hasErrno(cause, "ENOENT", "EPERM") && !(await pathExists(path))) return;
    throw new TreeleaseError("resource_unavailable", `Could not delete ${path}. ${messageOf(cause)}`, {
      hint: isOutOfSpace(cause)
        ? "Unsealing needs a little room under its limit. First delete a writable root that shares the limit, or raise it with treelease pool init --per-root."
        : "Run treelease pool status. Stop whatever writes there, and look for folders in it that another user owns.",
      cause,
    });
  }
}

async function deleteAtOnce(volume: Volume, path: string): Promise<boolean> {
  const subvolume = await subvolumeOf(path).catch((error) =>
    hasErrno(error, "EACCES") ? undefined : Promise.reject(error),
  );
  if (!subvolume || !(await withFolder(dirname(path), (parent) => tryDestroy(parent, basename(path))))) return false;
  await forgetSlot(volume, subvolume.id);
  return true;
}

async function deleteInSteps(volume: Volume, path: string): Promise<void> {
  const job = await Job.begin(volume);
  try {
    const hidden = await job.beside(path);
    await moveRoot(path, hidden);
    await destroyTree(volume, hidden).catch(async (error) => {
      // What cannot be deleted goes back, where its owner will see it and try again.
      await moveRoot(hidden, path);
      throw error;
    });
  } finally {
    await job.end();
  }
}
