import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { isInside, makePrivateDir, pathExists, unlessMissing } from "@treelease/system";
import type { Subject } from "./source.js";

/** The real path for an export, with its parent made. It overwrites nothing, and outlives the subject. */
export async function chooseExportDir(wanted: string, subject: Subject): Promise<string> {
  if (typeof wanted !== "string" || wanted === "" || wanted.includes("\0")) throw unusable("It is not a path.");
  const target = await realPathToBe(resolve(wanted));
  if (await pathExists(target)) throw unusable(`${target} exists already.`);
  if (subject.dir !== undefined && isInside(target, await realPathToBe(subject.dir))) {
    throw unusable(`${target} is inside what is being exported, and would be discarded with it.`);
  }
  await makePrivateDir(dirname(target));
  return target;
}

async function realPathToBe(path: string): Promise<string> {
  return (await unlessMissing(realpath(path))) ?? join(await realPathToBe(dirname(path)), basename(path));
}

function unusable(why: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `Cannot export there. ${why}`, {
    hint: "Name a new folder somewhere else, or none for one in the state directory.",
  });
}
