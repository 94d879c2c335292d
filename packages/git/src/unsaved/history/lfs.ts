import { basename } from "node:path";
import { mapConcurrently, pathExists } from "@treelease/system";
import { pathIn } from "../../names.js";
import type { GitContext } from "../../runner.js";
import { DISK_CONCURRENCY, listTree } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { type GitObject, lookUpObjects, readObjects } from "../objects.js";
import { listRevisions } from "./refs.js";

const MAX_POINTER_BYTES = 1024;
export const LFS_OBJECT = /^lfs\/objects\/[0-9a-f]{2}\/[0-9a-f]{2}\/[0-9a-f]{64}$/;

/** For each of these objects that is an LFS pointer, the SHA-256 of the content that it stands for. */
export async function readLfsPointers(git: GitContext, ids: readonly string[]): Promise<Map<string, string>> {
  const small = (await lookUpObjects(git, ids)).filter(
    (object): object is GitObject => object?.type === "blob" && object.size > 100 && object.size < MAX_POINTER_BYTES,
  );
  const pointers = new Map<string, string>();
  let at = 0;
  for await (const content of readObjects(git, small)) {
    const id = small[at++]?.id;
    const hash = /^version https:\/\/\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n/.exec(content.toString())?.[1];
    if (id && hash) pointers.set(id, hash);
  }
  return pointers;
}

/** The LFS objects, relative to a repository's own git directory, that staged blobs or unpushed commits point to. */
export async function findUnpushedLfs(
  { kind, git, gitDir }: Repository,
  wanted: { tips: readonly string[]; pushed: readonly string[]; staged: readonly string[] },
): Promise<string[]> {
  // A worktree uses the store of the user's repository.
  if (kind === "worktree") return [];
  const stored = (await listTree(gitDir, "lfs/objects"))
    .map(({ name }) => name)
    .filter((name) => LFS_OBJECT.test(name));
  if (stored.length === 0) return [];
  const flags = ["--objects", "--no-object-names", "--missing=allow-any"];
  const objects = await listRevisions(git, wanted.tips, wanted.pushed, flags);
  const hashes = new Set((await readLfsPointers(git, [...objects, ...wanted.staged])).values());
  return stored.filter((path) => hashes.has(basename(path)));
}

export async function lfsMissingFrom(commonDir: string | undefined, paths: readonly string[]): Promise<string[]> {
  if (commonDir === undefined) return [...paths];
  const isThere = await mapConcurrently(paths, DISK_CONCURRENCY, (path) => pathExists(pathIn(commonDir, path)));
  return paths.filter((_, at) => !isThere[at]);
}
