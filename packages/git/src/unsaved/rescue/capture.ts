import { mkdir, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { formatBytes, TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { makePrivateDir, mapConcurrently, randomId, removeTree, syncPath, unlessMissing } from "@treelease/system";
import { pathIn } from "../../names.js";
import { DISK_CONCURRENCY, mustKeep } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { lookUpObjects, readObjects } from "../objects.js";
import { type Scan, scanTree } from "../scan.js";
import { measure } from "../summary.js";
import type { CallOptions, InspectOptions, UnsavedInspection } from "../types.js";
import { copyEntry, createFile, fillFolders, privateMode } from "./copy.js";
import { type Manifest, writeManifest } from "./manifest.js";
import { planRescue, sourceOf, storedApart } from "./plan.js";

/** A tree's unsaved work as it stands, ready to be written out. */
export interface Capture {
  scan: Scan;
  manifest: Manifest;
  /** Writes the files and the manifest into an empty folder, and throws if the work has changed meanwhile. */
  writeTo(dir: string): Promise<void>;
}

export function criteriaOf({ criteria }: UnsavedInspection, { env, signal }: CallOptions): InspectOptions {
  if (criteria) return { ...criteria, env, signal };
  throw new TreeleaseError("resource_invalid", "This inspection is a copy, and has lost what it was made with.", {
    hint: "Pass the very object that inspect returned.",
  });
}

export async function capture(
  repository: Repository,
  options: InspectOptions & { maxBytes?: number | undefined },
): Promise<Capture> {
  const { start, signal, maxBytes = Number.POSITIVE_INFINITY } = options;
  const scan = await scanTree(repository, options);
  const { fingerprint } = await measure(scan);
  const contents = await planRescue(repository, scan);
  if (contents.bytes > maxBytes) {
    const sizes = `${formatBytes(contents.bytes)}, and a rescue may take ${formatBytes(maxBytes)}`;
    throw new TreeleaseError("resource_exhausted", `The unsaved files in ${scan.dir} take ${sizes}.`, {
      hint: "Save or delete them yourself, list them as disposable, or raise rescue.maxBytes.",
      reason: "rescue_too_large",
    });
  }
  const head = scan.head.id ?? start;
  const tips = scan.head.id ? contents.tips : [{ name: "head", id: head }, ...contents.tips];
  const manifest: Manifest = { ...contents, tips, head, start, fingerprint };

  async function writeTo(dir: string): Promise<void> {
    const blobs = storedApart(manifest.staged);
    await fillFolders(dir, [...manifest.entries, ...blobs], async () => {
      await mapConcurrently(manifest.entries, DISK_CONCURRENCY, async ({ path, kind, mode }) => {
        throwIfAborted(signal);
        if (kind !== "folder") await copyEntry(sourceOf(scan, path), pathIn(dir, path), privateMode(mode));
      });
      const objects = await lookUpObjects(
        repository.git,
        blobs.map(({ id }) => id),
      );
      if (objects.includes(undefined)) throw changed(scan);
      let at = 0;
      for await (const content of readObjects(
        repository.git,
        objects.filter((object) => object !== undefined),
      )) {
        await createFile(pathIn(dir, blobs[at++]?.path ?? ""), 0o600, (file) => file.writeFile(content));
      }
    });
    if ((await measure(await scanTree(repository, options))).fingerprint !== fingerprint) throw changed(scan);
    await writeManifest(dir, manifest);
  }
  return { scan, manifest, writeTo };
}

function changed({ dir }: Scan): TreeleaseError {
  return mustKeep(`${dir} changed while it was being saved.`, "Stop whatever writes there, then try again.");
}

/**
 * Fills a folder beside `dir`, then renames it into place: that is the commit point. What an earlier attempt
 * completed there is kept inside the new folder, as the tree may since have lost some of it.
 */
export async function publishFolder(dir: string, fill: (staging: string) => Promise<void>): Promise<void> {
  const within = dirname(dir);
  const [staging, earlier] = besideFolders(dir);
  const keepEarlier = (): Promise<unknown> => unlessMissing(rename(earlier, join(dir, `earlier-${randomId(8)}`)));
  await makePrivateDir(within);
  await removeTree(staging, { within });
  try {
    await mkdir(staging, { mode: 0o700 });
    await fill(staging);
    await keepEarlier();
    if ((await unlessMissing(readdir(dir)))?.length) await rename(dir, earlier);
    await rename(staging, dir);
  } catch (error) {
    await removeTree(staging, { within });
    throw error;
  }
  await keepEarlier();
  await syncPath(dir);
  await syncPath(within);
}

/** The folders that a killed `publishFolder` can leave. */
export function besideFolders(dir: string): [staging: string, earlier: string] {
  return [`${dir}.partial`, `${dir}.earlier`];
}
