import { throwIfAborted } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import { childOf } from "../../names.js";
import { DISK_CONCURRENCY, mustKeep, readFolder } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { findIgnored, isDisposable, isGitDir, isTaggedCache, type Listing, repositoriesAtTop } from "./disposable.js";
import type { Index } from "./index-entries.js";

export interface Walk {
  /** For each position in the index, 1 if its path is there, as a file or a link. */
  present: Uint8Array;
  /** Every other file and link, ignored or not, less the disposable ones. */
  untracked: string[];
  emptyFolders: string[];
  /** The outermost folders that are repositories, but not submodules. Their files are in `untracked`. */
  nested: string[];
  /** The submodules that are checked out. They are not entered. */
  submodules: string[];
  /** The disposable files and folders. */
  disposed: string[];
  /** The folders that are disposable but for the repositories at their top. */
  partlyDisposed: string[];
}

/** Where a folder lies: in the tree itself, among a nested repository's files, or in its git directory. */
type Zone = "tree" | "nested" | "git";
type Visit = { folder: string; zone: Zone };

/** Lists a work tree by reading it, not by asking git, so that no setting or cache can hide a file. */
export async function walkTree(
  { dir, git }: Repository,
  index: Index,
  isListed: (path: string) => Promise<Listing>,
): Promise<Walk> {
  const walk = { ...emptyWalk(), present: new Uint8Array(index.size) };
  let queue: Visit[] = [{ folder: "", zone: "tree" }];
  let listed: { path: string; listing: Listing; visit: Visit | undefined }[] = [];

  const keep = (path: string, visit?: Visit): void => void (visit ? queue.push(visit) : walk.untracked.push(path));
  async function sort(path: string, visit?: Visit): Promise<void> {
    const listing = await isListed(visit ? `${path}/` : path);
    if (listing) listed.push({ path, listing, visit });
    else keep(path, visit);
  }

  async function dispose({ folder, zone }: Visit): Promise<void> {
    const repositories = await repositoriesAtTop(dir, folder);
    (repositories.length === 0 ? walk.disposed : walk.partlyDisposed).push(folder);
    for (const repository of repositories) queue.push({ folder: repository, zone });
  }

  async function read({ folder, zone: outer }: Visit): Promise<void> {
    throwIfAborted(git.signal);
    const entries = await readFolder(dir, folder);
    const hasGit = folder !== "" && entries.some(({ name }) => name === ".git");
    if (hasGit && index.gitlinks.has(folder)) return void walk.submodules.push(folder);
    const isTracked = index.folders.has(folder);
    const zone = outer === "git" || (!isTracked && isGitDir(entries)) ? "git" : hasGit ? "nested" : outer;
    if (outer === "tree" && zone !== "tree") walk.nested.push(folder);
    if (!isTracked && !hasGit && zone !== "git" && (await isTaggedCache(dir, folder, entries))) {
      return dispose({ folder, zone });
    }
    if (entries.length === 0 && !isTracked && !index.gitlinks.has(folder)) walk.emptyFolders.push(folder);
    const findTracked = index.finderIn(folder);
    for (const { name: listedName, kind } of entries) {
      const name = process.platform === "darwin" ? listedName.normalize() : listedName;
      const position = kind === "file" || kind === "link" ? findTracked(name) : undefined;
      if (position !== undefined) {
        walk.present[position] = 1;
        continue;
      }
      const path = childOf(folder, name);
      if (path === ".git") continue;
      if (kind === "special") {
        if (/^\.git(ignore|attributes|modules)$/.test(name)) throw mustKeep(`${dir}/${path} is a special file.`);
      } else if (kind === "folder") {
        const visit: Visit = { folder: path, zone: name === ".git" ? "git" : zone };
        if (visit.zone === "git" || index.folders.has(path) || index.gitlinks.has(path)) queue.push(visit);
        // A nested repository may track its `dist`, whatever the outer one ignores.
        else if (zone === "tree" || name === "node_modules") await sort(path, visit);
        else queue.push(visit);
      } else if (zone === "tree") await sort(path);
      else walk.untracked.push(path);
    }
  }

  while (queue.length + listed.length > 0) {
    if (queue.length > 0) {
      const level = queue;
      queue = [];
      await mapConcurrently(level, DISK_CONCURRENCY, read);
      continue;
    }
    const candidates = listed;
    listed = [];
    const paths = candidates.map(({ path }) => path);
    const ignored = await findIgnored(git, paths);
    await mapConcurrently(candidates, DISK_CONCURRENCY, async ({ path, listing, visit }) => {
      if (!isDisposable(listing, ignored.get(path))) keep(path, visit);
      else if (visit) await dispose(visit);
      else walk.disposed.push(path);
    });
  }
  return walk;
}

export function emptyWalk(): Walk {
  const folders = { emptyFolders: [], nested: [], submodules: [], partlyDisposed: [] };
  return { present: new Uint8Array(), untracked: [], disposed: [], ...folders };
}
