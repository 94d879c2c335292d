import { dirname, join, resolve } from "node:path";
import { allFinished, isInside, pathExists } from "@treelease/system";
import { listTree, readSmallFile } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { isObjectId } from "../objects.js";
import { findLeftBehind, readReflog } from "./reflog.js";
import { type Head, PER_WORKTREE, type Refs, readRefs } from "./refs.js";

/** A way to commits that goes when the tree does. */
export interface Tip {
  /** Its name within a rescue, such as `head`, `heads/topic`, `stash/0` or `left/<id>`. */
  name: string;
  id: string;
  /** The ref that it was. */
  ref?: string;
  /** A stash's description. */
  message?: string;
}

export interface Tips {
  tips: Tip[];
  /** All the refs of a repository of its own. For a worktree, only those that are its alone. */
  refs: Refs;
  /** Worktrees that were added to a repository of its own, and that would break without it. */
  dependents: string[];
}

export async function findTips(repository: Repository, head: Head, starts: readonly string[]): Promise<Tips> {
  const isClone = repository.kind === "clone";
  const [refs, left, linked] = await allFinished([
    listOwnRefs(repository),
    findLeftBehind(repository, head.id, starts),
    isClone ? findLinkedWorktrees(repository, starts) : { tips: [], dependents: [] },
  ]);
  const tips: Tip[] = head.id ? [{ name: "head", id: head.id }] : [];
  for (const [ref, id] of refs) {
    if (/^refs\/(remotes\/|prefetch\/|stash$)/.test(ref)) continue;
    tips.push({ name: ref.replace(/^refs\/(?=heads\/|tags\/)/, ""), id, ref });
  }
  const newestStash = refs.get("refs/stash");
  if (newestStash) {
    const stashes = await readReflog(repository, "refs/stash");
    if (stashes.at(-1)?.id !== newestStash) stashes.push({ id: newestStash, message: "stash" });
    for (const [at, { id, message }] of stashes.reverse().entries())
      tips.push({ name: `stash/${at}`, ref: "refs/stash", id, message });
  }
  const unnamed = [...left, ...linked.tips].map((id) => ({ name: `left/${id}`, id }));
  return { tips: [...tips, ...unnamed], refs, dependents: linked.dependents };
}

async function listOwnRefs(repository: Repository): Promise<Refs> {
  const { kind, git, gitDir, isReftable } = repository;
  if (kind === "clone") return withoutFalseRemotes(repository, await readRefs(git, [], { strict: true }));
  const mayHaveRefs = isReftable || (await listTree(gitDir, "refs")).some((entry) => entry.kind !== "folder");
  return mayHaveRefs ? readRefs(git, PER_WORKTREE, { strict: true }) : new Map();
}

/** A remote-tracking branch proves a push only if it has a remote, and one that does not go with the tree. */
function withoutFalseRemotes({ dir, settings }: Repository, refs: Refs): Refs {
  const lasting = settings.flatMap(([key, url]) => {
    const name = /^remote\.(.+)\.url$/s.exec(key)?.[1];
    const path = url.replace(/^file:\/\//, "");
    const isWithin = !/^[^/]*:|^~/.test(path) && isInside(resolve(dir, path), dir);
    return name === undefined || isWithin ? [] : [`refs/remotes/${name}/`];
  });
  const counts = (ref: string): boolean =>
    !ref.startsWith("refs/remotes/") || lasting.some((prefix) => ref.startsWith(prefix));
  return new Map([...refs].filter(([ref]) => counts(ref)));
}

async function findLinkedWorktrees(repository: Repository, starts: readonly string[]) {
  const { gitDir, isReftable } = repository;
  const found: { tips: string[]; dependents: string[] } = { tips: [], dependents: [] };
  for (const { name } of await listTree(gitDir, "worktrees")) {
    if (!/^worktrees\/[^/]+\/(HEAD|gitdir)$/.test(name)) continue;
    const text = (await readSmallFile(gitDir, name))?.trimEnd() ?? "";
    if (isObjectId(text)) found.tips.push(text);
    if (name.endsWith("/HEAD") && !isReftable)
      found.tips.push(
        ...(await findLeftBehind({ ...repository, gitDir: join(gitDir, dirname(name)) }, undefined, starts)),
      );
    const path = text.startsWith("/") ? text : `${gitDir}/${dirname(name)}/${text}`;
    if (name.endsWith("/gitdir") && (await pathExists(path))) found.dependents.push(dirname(path));
  }
  return found;
}
