import { chmod, copyFile, lstat, mkdir, readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently, syncPath, unlessMissing } from "@treelease/system";
import { joinNames, pathIn } from "../../names.js";
import { extendGit, type GitContext, runGit } from "../../runner.js";
import { withObjectsOf } from "../../verbs/copy-objects.js";
import type { WorkTree } from "../../work-tree.js";
import { DISK_CONCURRENCY, listTree, withScratch } from "../disk.js";
import { storageConfig, withRepository } from "../guard/repository.js";
import { storeGit } from "../guard/settings.js";
import { idsOf } from "../history/commits.js";
import { listRevisions, readRefs } from "../history/refs.js";
import { lookUpObjects } from "../objects.js";
import { listPaths } from "../summary.js";
import type { CallOptions, ExportedWork, SavedLocation, SavedWork, UnsavedInspection } from "../types.js";
import { capture, criteriaOf, publishFolder } from "./capture.js";
import { copyEntry, fillFolders, privateMode } from "./copy.js";
import { findManifest, type Manifest, readManifest } from "./manifest.js";
import { updateRefs } from "./transfer.js";

const BUNDLE = "commits.bundle";

/** Writes a tree's unsaved work to a new folder, durably: its files as a rescue holds them, and a bundle of its commits. */
export async function exportUnsaved(
  tree: WorkTree,
  unsaved: UnsavedInspection,
  options: CallOptions & { toDir: string },
): Promise<ExportedWork> {
  const criteria = criteriaOf(unsaved, options);
  return withRepository(tree, criteria, async (repository) => {
    const { scan, manifest, writeTo } = await capture(repository, criteria);
    const place = await publish(options.toDir, repository.git, repository.source, manifest, writeTo);
    return { ...place, files: listPaths(scan).length, commits: scan.commits.ids.length, bytes: manifest.bytes };
  });
}

/** The same for work that was rescued. */
export async function exportSaved(saved: SavedWork, options: SavedLocation & { toDir: string }): Promise<ExportedWork> {
  const { from, filesDir, toDir } = options;
  const manifest = await readManifest(filesDir);
  const entries = (await listTree(filesDir, "")).map(({ name, kind }) => ({ path: name, kind }));
  const place = await publish(toDir, storeGit(from, options), from, manifest, (staging) =>
    fillFolders(staging, entries, () =>
      mapConcurrently(entries, DISK_CONCURRENCY, async ({ path, kind }) => {
        const source = pathIn(filesDir, path);
        if (kind !== "folder") await copyEntry(source, pathIn(staging, path), privateMode((await lstat(source)).mode));
      }),
    ),
  );
  return { ...place, files: saved.files, commits: saved.commits, bytes: saved.bytes };
}

async function publish(
  toDir: string,
  git: GitContext,
  commonDir: string,
  manifest: Manifest,
  writeFiles: (dir: string) => Promise<void>,
): Promise<Pick<ExportedWork, "dir" | "bundle">> {
  const dir = resolve(toDir);
  let hasBundle = false;
  try {
    const isTaken = (await unlessMissing(readdir(dir)))?.length && !(await findManifest(dir).catch(() => undefined));
    if (isTaken) {
      throw new TreeleaseError("resource_invalid", `${dir} is not empty.`, { hint: "Export to a new folder." });
    }
    await publishFolder(dir, async (staging) => {
      // The bundle first: writing the files ends by checking that nothing has changed.
      hasBundle = await writeBundle(git, commonDir, manifest, join(staging, BUNDLE));
      await writeFiles(staging);
    });
  } catch (error) {
    throw toTreeleaseError(error);
  }
  return hasBundle ? { dir, bundle: join(dir, BUNDLE) } : { dir };
}

/** Bundles what lies beyond the start and the remote. A bundle needs refs, which a scratch repository lends. */
async function writeBundle(source: GitContext, commonDir: string, manifest: Manifest, file: string): Promise<boolean> {
  const { tips, head, start } = manifest;
  const remote = await readRefs(source, ["refs/remotes/"]);
  const known = (await lookUpObjects(source, [start, ...new Set(remote.values())])).flatMap(
    (object) => object?.id ?? [],
  );
  const flags = ["--objects", "--filter=tree:0", "--max-count=1"];
  if ((await listRevisions(source, idsOf(tips), known, flags)).length === 0) return false;
  await withScratch(async (dir) => {
    for (const folder of ["objects", "refs"]) await mkdir(join(dir, folder));
    await writeFile(
      join(dir, "config"),
      storageConfig([["extensions.objectformat", head.length === 64 ? "sha256" : "sha1"]]),
    );
    await writeFile(join(dir, "HEAD"), `${head}\n`);
    await unlessMissing(copyFile(join(commonDir, "shallow"), join(dir, "shallow")));
    const git = withObjectsOf(extendGit(source, { pins: storeGit(dir, {}).pins }), commonDir);
    const refs = tips.map(
      ({ name, id }) =>
        [/^(heads|tags)\//.test(name) ? `refs/${name}` : `refs/heads/treelease-saved/${name}`, id] as const,
    );
    const objects = await lookUpObjects(git, idsOf(tips));
    // A branch can only name a commit.
    await updateRefs(
      git,
      refs.map(
        ([ref, id], at) => [objects[at]?.type === "commit" ? ref : ref.replace("/heads/", "/tags/"), id] as const,
      ),
    );
    const input = joinNames(
      known.map((id) => `^${id}`),
      "\n",
    );
    await runGit(git, { verb: "bundle create", flags: ["--quiet", file, "--all", "--stdin"], input });
  });
  await chmod(file, 0o600);
  await syncPath(file);
  return true;
}
