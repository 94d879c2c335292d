import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { RecordStore, syncPath } from "@treelease/system";
import type { IndexEntry } from "../files/index-entries.js";
import type { Tip } from "../history/tips.js";
import { isObjectId } from "../objects.js";
import type { SavedWork } from "../types.js";

/** Within a rescue, what came from the work tree, and what came from its git directory. */
export const FILES = "files";
export const GIT = "git";

export interface SavedEntry {
  /** Relative to the rescue, so it starts with `files/` or `git/`. */
  path: string;
  kind: "file" | "link" | "folder";
  /** Its permissions as they were. The saved copy is private. */
  mode: number;
}

/** What a rescue holds. All its paths but `deleted`, `intended` and a staged entry's are relative to the rescue. */
export interface Contents {
  entries: SavedEntry[];
  /** The folders that were saved whole, and that replace what a new tree has there: submodules. */
  whole: string[];
  /** The folders whose `.git` is a file, and the git directory that it led to. */
  gitLinks: { folder: string; gitDir: string }[];
  deleted: string[];
  intended: string[];
  /** `stored` is where the blob's content is. */
  staged: (IndexEntry & { stored?: string })[];
  tips: Tip[];
  bytes: number;
}

export interface Manifest extends Contents {
  head: string;
  start: string;
  fingerprint: string;
}

const ID = "manifest";

export async function writeManifest(dir: string, manifest: Manifest): Promise<void> {
  await storeIn(dir).write(ID, manifest, { durable: false });
  await syncPath(join(dir, `${ID}.json`));
  await syncPath(dir);
}

export function findManifest(dir: string): Promise<Manifest | undefined> {
  return storeIn(dir).read(ID);
}

export async function readManifest(dir: string): Promise<Manifest> {
  const manifest = await findManifest(dir);
  if (manifest) return manifest;
  throw new TreeleaseError("resource_not_found", `There is no rescue in ${dir}.`, {
    hint: "It was dropped or moved. treelease rescue list shows the ones that are left.",
  });
}

function storeIn(dir: string): RecordStore<Manifest> {
  return new RecordStore({ dir, formatVersion: 1, parse: parseManifest });
}

function parseManifest(value: unknown): Manifest {
  // A missing list throws below, and the store reports that as damage.
  const manifest = value as Manifest;
  const { entries, whole, gitLinks, deleted, intended, staged, tips, head } = manifest;
  const saved = [
    ...entries.map(({ path }) => path),
    ...whole,
    ...gitLinks.flatMap(({ folder, gitDir }) => [folder, gitDir]),
  ];
  const inTree = [...deleted, ...intended, ...staged.map(({ path }) => path)].map((path) => `${FILES}/${path}`);
  const stored = staged.flatMap((entry) => entry.stored ?? []);
  if (![...saved, ...inTree, ...stored].every(isPlainPath)) throw new Error("a path leads out of the rescue.");
  if (![head, ...[...tips, ...staged].map(({ id }) => id)].every(isObjectId)) throw new Error("an id is malformed.");
  return manifest;
}

export function isPlainPath(path: string): boolean {
  return path.includes("/") && !/(^|\/)\.{0,2}(\/|$)|\0|^files\/\.git(\/|$)/.test(path);
}

/** Checks a stored `SavedWork`. */
export function parseSavedWork(value: unknown): SavedWork {
  const { kind, start, head, branch, refPrefix, files, commits, bytes }: Record<string, unknown> = Object(value);
  const isCount = (count: unknown): count is number => Number.isSafeInteger(count) && Number(count) >= 0;
  const isPlace = (kind === "worktree" || kind === "clone") && isObjectId(head) && isRefPrefix(refPrefix);
  if (
    isPlace &&
    typeof start === "string" &&
    isCount(files) &&
    isCount(commits) &&
    isCount(bytes) &&
    (branch === undefined || typeof branch === "string")
  ) {
    return { kind, start, head, ...(branch === undefined ? {} : { branch }), refPrefix, files, commits, bytes };
  }
  throw new TreeleaseError("resource_invalid", "This is not the description of a rescue.", {
    hint: "Pass what saveUnsaved returned, unchanged.",
  });
}

/** Everything under a prefix is ours to delete, so it has to name one rescue within our own namespace. */
function isRefPrefix(value: unknown): value is string {
  return typeof value === "string" && /^refs\/treelease(\/\w[\w.-]*){2,}\/$/.test(value);
}

export function checkRefPrefix(refPrefix: string): void {
  if (isRefPrefix(refPrefix)) return;
  throw new TreeleaseError("resource_invalid", `${JSON.stringify(refPrefix)} cannot hold a rescue's refs.`, {
    hint: "Use a prefix such as refs/treelease/rescued/<id>/, with the last slash.",
  });
}
