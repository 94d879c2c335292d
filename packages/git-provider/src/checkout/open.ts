import { lstat, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type GitContext, locateRepository } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";
import type { Services } from "../services.js";

/** The user's checkout, by the paths that the disk itself uses. */
export interface Checkout {
  dir: string;
  gitDir: string;
  /** What locks are keyed on: several checkouts can share one. */
  commonDir: string;
  objectFormat: string;
}

/** Checks that a path is the root of a work tree. Git is asked again only when the path or its `.git` is another file. */
export async function openCheckout(
  services: Services,
  path: string,
  context: Omit<GitContext, "cwd">,
): Promise<Checkout> {
  const [real, dotGit] = await Promise.all([unlessMissing(realpath(path)), unlessMissing(stat(join(path, ".git")))]);
  const identity = `${real}\0${dotGit?.ino}\0${dotGit?.isFile() ? dotGit.mtimeMs : dotGit?.birthtimeMs}`;
  const known = services.checkouts.get(path);
  if (known?.identity === identity) return known.checkout;

  const folder = real === undefined ? undefined : await stat(real);
  if (real === undefined || !folder?.isDirectory()) {
    throw invalid(`The checkout ${path} is not a folder.`, "Set checkout to the root of a git work tree.");
  }
  const location = await locateRepository({ ...context, cwd: real });
  if ("refusal" in location) {
    throw invalid(
      `The checkout ${path} is not a git work tree: ${location.refusal}`,
      "Set checkout to the root of a clone that is not bare.",
    );
  }
  const top = await stat(location.topLevel);
  if (top.ino !== folder.ino || top.dev !== folder.dev) {
    throw invalid(
      `The checkout ${path} is inside a work tree, but is not its root.`,
      `Set checkout to ${location.topLevel}.`,
    );
  }
  const [dir, gitDir, commonDir] = await Promise.all([
    spelledOnDisk(real),
    spelledOnDisk(location.gitDir),
    spelledOnDisk(location.commonDir),
  ]);
  const checkout = { dir, gitDir, commonDir, objectFormat: location.objectFormat };
  services.checkouts.set(path, { checkout, identity });
  return checkout;
}

/** Where case or Unicode form is ignored, git repeats the caller's spelling; only the parent's listing has the real one. */
async function spelledOnDisk(path: string): Promise<string> {
  if (dirname(path) === path) return path;
  const name = basename(path);
  const otherSpellings = [name.toUpperCase(), name.toLowerCase(), name.normalize("NFD"), name.normalize("NFC")];
  const [parent, ...others] = await Promise.all([
    spelledOnDisk(dirname(path)),
    ...otherSpellings
      .filter((other) => other !== name)
      .map((other) => lstat(join(dirname(path), other)).catch(() => undefined)),
  ]);
  if (!others.some(Boolean)) return join(parent, name);
  const names = await readdir(parent).catch(() => [name]);
  const fold = (text: string): string => text.normalize().toLowerCase();
  return join(parent, names.includes(name) ? name : (names.find((entry) => fold(entry) === fold(name)) ?? name));
}

function invalid(message: string, hint: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, { hint });
}
