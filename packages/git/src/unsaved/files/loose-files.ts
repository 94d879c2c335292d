import { realpath } from "node:fs/promises";
import { dirname } from "node:path";
import { allFinished, mapConcurrently, unlessMissing } from "@treelease/system";
import { encodeName, foldersAbove } from "../../names.js";
import { extendGit } from "../../runner.js";
import { DISK_CONCURRENCY } from "../disk.js";
import { DELETED, fingerprintFile } from "../fingerprint.js";
import type { Repository } from "../guard/repository.js";
import { diffRaw } from "../objects.js";
import type { Fingerprints } from "../types.js";
import type { Listing } from "./disposable.js";
import { findEdits } from "./edits.js";
import type { Index } from "./index-entries.js";
import { emptyWalk, type Walk, walkTree } from "./walk.js";

/** How a work tree differs from its index, less what we put there ourselves. */
export interface LooseFiles extends Walk {
  edited: string[];
  deleted: string[];
  /** Added with `git add -N`. They are among the edited too. */
  intended: string[];
}

export interface LooseFileRules {
  isListed: (path: string) => Promise<Listing>;
  untouched: Readonly<Fingerprints>;
}

export function noLooseFiles(): LooseFiles {
  return { ...emptyWalk(), edited: [], deleted: [], intended: [] };
}

export async function findLooseFiles(
  repository: Repository,
  pendingIndex: Promise<Index>,
  { isListed, untouched }: LooseFileRules,
): Promise<LooseFiles> {
  const { dir, git } = repository;
  // If the walk meets a FIFO among the attributes files, git may be waiting on it.
  const stop = new AbortController();
  const signal = git.signal ? AbortSignal.any([git.signal, stop.signal]) : stop.signal;
  const walking = pendingIndex.then((index) => walkTree(repository, index, isListed));
  walking.catch(() => stop.abort());
  // On one thread: twenty would starve the walk beside it, which takes longer.
  const comparing = diffRaw(
    extendGit({ ...git, signal }, { settings: [["core.preloadIndex", "false"]] }),
    "diff-files",
    [],
  );
  await Promise.allSettled([walking, comparing]);
  const [index, walk, changes] = [await pendingIndex, await walking, await comparing];

  const intended = changes.filter(({ status }) => status === "A").map(({ path }) => path);
  const statChanged = changes.map(({ path }) => path);
  const edits = new Set([...(await findEdits(repository, index, walk.present, statChanged)), ...intended]);
  const deleted: string[] = [];
  for (let at = walk.present.indexOf(0); at >= 0; at = walk.present.indexOf(0, at + 1)) {
    const entry = index.isSparse(at) ? undefined : index.entryAt(at);
    if (entry && !index.gitlinks.has(entry.path)) deleted.push(entry.path);
  }

  const recorded = (path: string): string | undefined => (Object.hasOwn(untouched, path) ? untouched[path] : undefined);
  const touched = async (paths: readonly string[]): Promise<string[]> => {
    const isSame = await mapConcurrently(
      paths,
      DISK_CONCURRENCY,
      async (path) => recorded(path) !== undefined && recorded(path) === (await fingerprintFile(`${dir}/${path}`)),
    );
    return paths.filter((_, at) => !isSame[at]);
  };
  const copies = await findDisposedCopies(
    dir,
    Object.keys(untouched),
    new Set([...walk.disposed, ...walk.partlyDisposed]),
  );
  const [edited, untracked] = await allFinished([touched([...edits]), touched([...walk.untracked, ...copies])]);
  // Part of a repository is of no use: once one of its files is touched, all of them are work.
  const nested = touchedFolders(walk.nested, untracked);
  const inNested = nested.size === 0 ? [] : walk.untracked.filter((path) => isBelowAny(path, nested));
  return {
    ...walk,
    edited,
    intended,
    nested: [...nested],
    untracked: [...new Set([...untracked, ...inNested])],
    deleted: deleted.filter((path) => recorded(path) !== DELETED),
  };
}

function isBelowAny(path: string, folders: ReadonlySet<string>): boolean {
  return foldersAbove(path).some((folder) => folders.has(folder));
}

function touchedFolders(folders: readonly string[], paths: readonly string[]): Set<string> {
  if (folders.length === 0) return new Set();
  const above = new Set(paths.flatMap(foldersAbove));
  return new Set(folders.filter((folder) => above.has(folder)));
}

/** The files of ours that lie in disposable places. An edit to one is work all the same. */
async function findDisposedCopies(dir: string, paths: string[], disposed: ReadonlySet<string>): Promise<string[]> {
  const copies = paths.filter((path) => disposed.has(path) || isBelowAny(path, disposed));
  const isThere = await mapConcurrently(copies, DISK_CONCURRENCY, async (path) => {
    const folder = encodeName(dirname(`${dir}/${path}`));
    const isReal = (await unlessMissing(realpath(folder, "buffer")))?.equals(folder);
    return isReal && (await fingerprintFile(`${dir}/${path}`)) !== undefined;
  });
  return copies.filter((_, at) => isThere[at]);
}
