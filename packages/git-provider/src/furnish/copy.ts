import { constants, copyFile, lstat, mkdir, open, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { type Fingerprints, fingerprintFile } from "@treelease/git";
import { allFinished, mapConcurrently, randomId, unlessMissing } from "@treelease/system";
import { isCleanRelativePath } from "../config/paths.js";
import type { Job } from "../job.js";
import type { Site } from "../site/site.js";
import { type CopySource, findCopySources } from "./copy-sources.js";
import { addPlaced, type Placed, readPlacedRecord } from "./placed.js";
import { setupStampOf } from "./setup.js";
import { keepOutOfCommits } from "./uncommittable.js";

interface Copy {
  /** The real path of the file in the checkout. */
  from: string;
  /** Relative to the workspace, through no link. */
  path: string;
  fingerprint: string;
  /** Nothing is there but, at most, an earlier copy. */
  isOurs: boolean;
  isCurrent: boolean;
  /** Setup wrote or changed the file that this replaces. */
  undoesSetup: boolean;
}

/** Copies the checkout's local files into a workspace, and returns those that it wrote. An edited copy is never overwritten. */
export async function copyLocalFiles(job: Job, site: Site, { isNew }: { isNew: boolean }): Promise<string[]> {
  const sources = await findCopySources(job);
  if (sources.length === 0) return [];
  const placed = await readPlacedRecord(job.services, site);
  const planned = (await mapConcurrently(sources, 8, (source) => planCopy(job, site, source, placed, isNew))).flat();
  const due = planned.filter(({ isCurrent }) => !isCurrent);
  const safe = await keepOutOfCommits(job, site, due);
  const copies = due.filter(({ path }) => safe.has(path));
  if (copies.some(({ undoesSetup }) => undoesSetup)) await rm(setupStampOf(site), { force: true });
  const written: Fingerprints = {};
  try {
    await mapConcurrently(copies, 8, async (copy) => {
      await writeCopy(site, copy);
      written[copy.path] = copy.fingerprint;
    });
  } finally {
    await addPlaced(job.services, site, written, written);
  }
  const paths = copies.map(({ path }) => path);
  if (paths.length > 0) job.log(`Copied ${paths.length > 10 ? `${paths.length} files` : paths.join(", ")}.\n`);
  return paths;
}

async function planCopy(
  job: Job,
  site: Site,
  source: CopySource,
  { files, sources }: Placed,
  isNew: boolean,
): Promise<Copy[]> {
  const skip = (why: string): Copy[] => {
    job.log(`Not copying ${source.path}: ${why}.\n`);
    return [];
  };
  const folder = await resolveFolder(join(site.dir, dirname(source.path)));
  const path = folder === undefined ? "" : relative(site.dir, join(folder, basename(source.path)));
  if (!isCleanRelativePath(path)) return skip("its folder leads outside the workspace");
  const existing = await unlessMissing(lstat(join(site.dir, path)));
  if (existing && !existing.isFile())
    return skip(`the workspace has ${existing.isSymbolicLink() ? "a symlink" : "something else"} there`);

  const from = await realpath(join(job.checkout.dir, source.path));
  const [fingerprint, present] = await allFinished([
    fingerprintFile(from),
    existing && fingerprintFile(join(site.dir, path)),
  ]);
  if (fingerprint === undefined) return skip("it is gone from the checkout");
  const isOurs = existing === undefined || present === files[path];
  if (!isOurs && !isNew && present !== fingerprint) return skip("the workspace's own differs, and is left as it is");
  const undoesSetup = existing !== undefined && isOurs && present !== sources[path];
  const isCurrent =
    (undoesSetup && sources[path] === fingerprint) ||
    (present === fingerprint && (!isOurs || ((existing?.mode ?? 0) & 0o777) === source.mode));
  return [{ from, path, fingerprint, isOurs, isCurrent, undoesSetup }];
}

/** The real path that a folder has, or will have once it is made; `undefined` if a file or a dangling link is in the way. */
async function resolveFolder(path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined) return (await lstat(real)).isDirectory() ? real : undefined;
  if (await lstat(path).catch(() => undefined)) return undefined;
  const parent = await resolveFolder(dirname(path));
  return parent && join(parent, basename(path));
}

/** An attempt that is still running could swap a folder for a link, so each one is held open and written through its descriptor. */
async function writeCopy(site: Site, { from, path }: Copy): Promise<void> {
  const flags = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
  const opened = [];
  try {
    let folder = site.dir;
    for (const part of ["", ...path.split("/").slice(0, -1)]) {
      if (part) await mkdir(join(folder, part), { recursive: true });
      const handle = await open(join(folder, part), flags);
      opened.push(handle);
      folder = process.platform === "linux" ? `/proc/self/fd/${handle.fd}` : join(folder, part);
    }
    const temporary = join(folder, `.treelease-${randomId()}`);
    try {
      await copyFile(from, temporary, constants.COPYFILE_EXCL);
      await rename(temporary, join(folder, basename(path)));
    } finally {
      await rm(temporary, { force: true });
    }
  } finally {
    await Promise.all(opened.map((handle) => handle.close()));
  }
}
