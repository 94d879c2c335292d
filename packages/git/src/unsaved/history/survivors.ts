import type { GitContext } from "../../runner.js";
import { withObjectsOf } from "../../verbs/copy-objects.js";
import type { Repository } from "../guard/repository.js";
import { storeGit } from "../guard/settings.js";
import type { UnpushedOptions } from "../types.js";
import { idsUnder, PER_WORKTREE, type Refs, readRefs } from "./refs.js";

/** What outlives a tree. */
export interface Survivors {
  /** Sees the surviving repository's objects as well as the tree's. */
  git: GitContext;
  /** The lasting refs of the user's repository. */
  refs: Refs;
  /** Where remote-tracking branches stand, in either repository. */
  pushed: string[];
  /** Where the base stands, in either repository. */
  bases: string[];
}

export const PASSING = [...PER_WORKTREE, "refs/stash", "refs/prefetch/"];

export async function findSurvivors(
  repository: Repository,
  ownRefs: Refs,
  options: UnpushedOptions & { ignoredPrefix?: string | undefined },
): Promise<Survivors> {
  const { base = "", ignoredPrefix } = options;
  const isClone = repository.kind === "clone";
  const survivor = isClone ? options.survivor : repository.commonDir;
  const all = survivor === undefined ? [] : [...(await readRefs(storeGit(survivor, options)))];
  const passing = ignoredPrefix ? [...PASSING, ignoredPrefix] : PASSING;
  const refs = new Map(all.filter(([name]) => !passing.some((prefix) => name.startsWith(prefix))));
  return {
    git: isClone && survivor ? withObjectsOf(repository.git, survivor) : repository.git,
    refs,
    pushed: [refs, ownRefs].flatMap((list) => idsUnder(list, "refs/remotes/")),
    // A clone's own branches go with it, so none of them is a base.
    bases: [refs.get(base), base.startsWith("refs/remotes/") ? ownRefs.get(base) : undefined].flatMap((id) => id ?? []),
  };
}
