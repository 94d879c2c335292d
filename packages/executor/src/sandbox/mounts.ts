import { realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, resolve } from "node:path";
import { type SandboxNeeds, TreeleaseError } from "@treelease/resource-contract";
import { hasErrno, isInside } from "@treelease/system";
import type { SandboxOptions } from "../api.js";
import { SYSTEM_PATHS, secretPaths } from "./paths.js";

/** A path as it was given, and where it really is. Everything is mounted at its real path. */
interface Place {
  given: string;
  real: string;
}

type Access = "scratch" | "writable" | "readOnly" | "hidden";
type Mounts = Map<string, Access>;

interface Contents {
  needs: SandboxNeeds;
  installs: string[];
  /** Folders that are there, empty and private. */
  scratch: (string | undefined)[];
}

/** Bubblewrap's options for a root that starts empty and gets only what is listed. */
export async function mountOptions(options: SandboxOptions, { needs, installs, scratch }: Contents): Promise<string[]> {
  const views = (options.views ?? []).map((view) => (typeof view === "string" ? { source: view, target: view } : view));
  const [hidden, secrets, implied, blank, writable, readOnly] = await Promise.all([
    existing(options.hide ?? []),
    existing(secretPaths()),
    existing([...SYSTEM_PATHS, ...installs]),
    existing(["/tmp", "/var/tmp", ...scratch.filter((path): path is string => isAbsolute(path ?? ""))]),
    required([...needs.writable, ...(options.writable ?? [])]),
    required([...needs.readOnly, ...(options.readOnly ?? []), ...views.map(({ target }) => target)]),
  ]);
  const granted = [...writable, ...readOnly];
  for (const place of granted) assertNotRedirected(place, writable);

  const mounts: Mounts = new Map();
  for (const { real } of blank) if (real !== "/" && !covers(writable, real)) mounts.set(real, "scratch");
  const shown = implied.filter(({ real }) => !covers(hidden, real) && !covers(granted, real));
  for (const { real } of byDepth(shown)) if (!isShown(mounts, real)) mounts.set(real, "readOnly");
  for (const { real } of writable) mounts.set(real, "writable");
  for (const { real } of readOnly) mounts.set(real, "readOnly");
  for (const { real } of byDepth([...hidden, ...secrets])) {
    if (isShown(mounts, real) && !granted.some((place) => place.real === real)) mounts.set(real, "hidden");
  }
  // The folders that only lead to a workspace would otherwise seem writable, wherever they lie in a scratch folder.
  for (const { real } of byDepth(hidden)) {
    const leadsToGrant = granted.some((place) => isInside(place.real, real));
    if (leadsToGrant && !mounts.has(real) && accessAt(mounts, real) === "scratch") mounts.set(real, "hidden");
  }
  pinParents(mounts);
  const pairs = await Promise.all(views.map(({ source, target }) => required([target, source])));
  const origins = new Map(pairs.map(([target, source]) => [target?.real, source?.real]));
  return render(mounts, [...blank, ...shown, ...granted], origins);
}

/** Refuses a grant that is missing, or that would undo the hiding. */
export async function checkGrants({ readOnly = [], writable = [], hide = [] }: SandboxOptions): Promise<void> {
  const [grants, hidden] = await Promise.all([required([...readOnly, ...writable]), existing(hide)]);
  for (const { given, real } of grants) {
    if (covers(hidden, real)) {
      throw invalid(`The sandbox cannot be given ${given}: it lies in a hidden folder.`, "Keep a copy elsewhere.");
    }
    if (real === "/" || isInside(real, "/proc")) {
      throw invalid(`The sandbox cannot be given ${given}.`, "Name only the folders that the command needs.");
    }
  }
}

// An earlier sandbox may have swapped a link in, to have its target mounted in the next.
function assertNotRedirected({ given, real }: Place, writable: Place[]): void {
  for (const root of writable) {
    const base = [root.given, root.real].find((dir) => isInside(given, dir));
    if (base === undefined || real === root.real + given.slice(base.length)) continue;
    throw invalid(`${given} is reached through a link that a sandbox could have made.`, "Remove the link.");
  }
}

// A mount point cannot be renamed. Without this, `mv .git old` would make room for a config that is not read-only.
function pinParents(mounts: Mounts): void {
  for (const path of [...mounts.keys()]) {
    for (let dir = dirname(path); !mounts.has(dir) && accessAt(mounts, dir) === "writable"; dir = dirname(dir)) {
      mounts.set(dir, "writable");
    }
  }
}

async function render(mounts: Mounts, places: Place[], origins: Map<unknown, string | undefined>): Promise<string[]> {
  const words = ["--proc", "/proc", "--dev", "/dev"];
  // Root may write the kernel's settings without any capability.
  const sealed = process.getuid?.() === 0 ? ["/proc"] : [];
  for (const [path, access] of [...mounts].sort(([a], [b]) => a.length - b.length)) {
    if (access === "writable") words.push("--bind", path, path);
    else if (access === "readOnly") words.push("--ro-bind", origins.get(path) ?? path, path);
    else if (access === "hidden" && !(await stat(path)).isDirectory()) words.push("--ro-bind", "/dev/null", path);
    else {
      words.push("--tmpfs", path);
      if (access === "hidden") sealed.push(path);
    }
  }
  const links: string[] = [];
  for (const { given, real } of places.toSorted((a, b) => a.given.length - b.given.length)) {
    // Where its folder is shown, or is itself a link of ours, the machine's own link is already there.
    if (given === real || isShown(mounts, given) || links.some((link) => isInside(given, link))) continue;
    links.push(given);
    words.push("--symlink", real, given);
  }
  return [...words, ...[...sealed, "/"].flatMap((path) => ["--remount-ro", path])];
}

function accessAt(mounts: Mounts, path: string): Access | undefined {
  return mounts.get(path) ?? (path === "/" ? undefined : accessAt(mounts, dirname(path)));
}

function isShown(mounts: Mounts, path: string): boolean {
  const access = accessAt(mounts, path);
  return access === "readOnly" || access === "writable";
}

function covers(places: Place[], path: string): boolean {
  return places.some(({ real }) => isInside(path, real));
}

function byDepth(places: Place[]): Place[] {
  return places.toSorted((a, b) => a.real.length - b.real.length);
}

async function locate(path: string): Promise<Place | undefined> {
  if (!isAbsolute(path) || path.includes("\0")) {
    throw invalid(`The sandbox's path ${JSON.stringify(path)} is not absolute.`, "Give the whole path.");
  }
  try {
    return { given: resolve(path), real: await realpath(path) };
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR", "EACCES")) return undefined;
    throw error;
  }
}

async function existing(paths: readonly string[]): Promise<Place[]> {
  return (await Promise.all(paths.map(locate))).filter((place) => place !== undefined);
}

function required(paths: readonly string[]): Promise<Place[]> {
  return Promise.all(
    paths.map(async (path) => {
      const place = await locate(path);
      if (place) return place;
      throw invalid(`The sandbox's path ${path} does not exist.`, "Create it, or take it out of the config.");
    }),
  );
}

function invalid(message: string, hint: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, { hint, reason: "sandbox_path" });
}
