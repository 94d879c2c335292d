import type { WorkTree } from "../work-tree.js";
import { type Repository, withRepository } from "./guard/repository.js";
import { isMerged } from "./history/merged.js";
import { listRevisions, type Refs, readHead, readRefs } from "./history/refs.js";
import { findSurvivors } from "./history/survivors.js";
import type { UnpushedOptions } from "./types.js";

/** How many commits on HEAD no remote-tracking branch has. 0 when they were squash-merged or rebased into `base`. */
export function findUnpushed(tree: WorkTree, options: UnpushedOptions = {}): Promise<number> {
  return withRepository(tree, options, async (repository) => {
    const { id } = await readHead(repository);
    const ownRefs = tree.kind === "clone" ? await readRefs(repository.git, ["refs/remotes/"]) : new Map();
    return id ? countUnpushed(repository, id, ownRefs, options) : 0;
  });
}

export async function countUnpushed(repository: Repository, tip: string, ownRefs: Refs, options: UnpushedOptions) {
  const { git, pushed, bases } = await findSurvivors(repository, ownRefs, options);
  const [count = 0] = (await listRevisions(git, [tip], pushed, ["--count"])).map(Number);
  return count > 0 && (await isMerged(git, tip, bases)) ? 0 : count;
}
