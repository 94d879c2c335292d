import { dirname, resolve } from "node:path";
import { toTreeleaseError } from "@treelease/resource-contract";
import { pathExists, removeTree } from "@treelease/system";
import type { GitContext } from "../../runner.js";
import type { WorkTree } from "../../work-tree.js";
import { type Repository, withRepository } from "../guard/repository.js";
import { idsOf } from "../history/commits.js";
import { readRefs } from "../history/refs.js";
import type { Tip } from "../history/tips.js";
import { listPaths } from "../summary.js";
import type { SavedLocation, SavedWork, SaveOptions, UnsavedInspection } from "../types.js";
import { besideFolders, capture, criteriaOf, publishFolder } from "./capture.js";
import { checkRefPrefix, findManifest } from "./manifest.js";
import { clearOwnLocks, copyCommits, durableGit, packCommits, syncRefFolders, updateRefs } from "./transfer.js";

/**
 * Saves all that a tree would take with it, durably, or throws and leaves nothing. The tree is only read, and is
 * scanned afresh: what is saved is what it holds now.
 */
export async function saveUnsaved(
  tree: WorkTree,
  unsaved: UnsavedInspection,
  options: SaveOptions,
): Promise<SavedWork> {
  const { into, refPrefix, maxBytes } = options;
  checkRefPrefix(refPrefix);
  const filesDir = resolve(options.filesDir);
  const criteria = { ...criteriaOf(unsaved, options), ignoredPrefix: refPrefix, maxBytes };
  return withRepository(tree, criteria, async (repository) => {
    const { scan, manifest, writeTo } = await capture(repository, criteria);
    const git = await durableGit(into, options);
    const keep = (): Promise<void> => keepTips(git, repository, manifest.tips, refPrefix);
    if ((await findManifest(filesDir))?.fingerprint === manifest.fingerprint) await keep();
    else {
      const before = await readRefs(git, [refPrefix]);
      await publishFolder(filesDir, (staging) => writeTo(staging).then(keep)).catch(async (error: unknown) => {
        // Refs that an earlier attempt wrote may be all that is left of it. If undoing fails, more is kept, not less.
        if (before.size === 0) await deleteRefs({ ...git, signal: undefined }, refPrefix).catch(() => {});
        throw error;
      });
    }
    const { start, head, bytes } = manifest;
    const counts = { files: listPaths(scan).length, commits: scan.commits.ids.length, bytes };
    return {
      kind: tree.kind,
      start,
      head,
      ...(scan.head.branch ? { branch: scan.head.branch } : {}),
      refPrefix,
      ...counts,
    };
  }).catch((error: unknown) => {
    throw toTreeleaseError(error);
  });
}

/** Deletes a rescue, or whatever a killed one left. */
export async function dropSaved({ refPrefix }: Pick<SavedWork, "refPrefix">, options: SavedLocation): Promise<void> {
  checkRefPrefix(refPrefix);
  const filesDir = resolve(options.filesDir);
  // The user's repository may be gone, and its refs with it.
  if (await pathExists(options.from)) await deleteRefs(await durableGit(options.from, options), refPrefix);
  for (const dir of [filesDir, ...besideFolders(filesDir)]) await removeTree(dir, { within: dirname(filesDir) });
}

async function keepTips(git: GitContext, repository: Repository, tips: Tip[], refPrefix: string): Promise<void> {
  const existing = await readRefs(git);
  if (repository.commonDir !== git.cwd) await copyCommits(git, repository.source, idsOf(tips));
  else {
    const known = [...existing].filter(([name]) => !name.startsWith(refPrefix)).map(([, id]) => id);
    await packCommits(git, idsOf(tips), known);
  }
  await syncRefFolders(git.cwd, []);
  const refs = new Map<string, string>();
  for (const { name, id } of tips) {
    const earlier = existing.get(refPrefix + name);
    if (earlier !== undefined && earlier !== id) refs.set(`${refPrefix}earlier/${earlier}`, earlier);
    refs.set(refPrefix + name, id);
  }
  await clearOwnLocks(git.cwd, refPrefix);
  await updateRefs(git, refs);
  await syncRefFolders(git.cwd, [...refs.keys()]);
}

async function deleteRefs(git: GitContext, refPrefix: string): Promise<void> {
  await clearOwnLocks(git.cwd, refPrefix);
  const names = [...(await readRefs(git, [refPrefix])).keys()];
  await updateRefs(
    git,
    names.map((name) => [name, undefined] as const),
  );
}
