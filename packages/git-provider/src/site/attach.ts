import { initSubmodules, pointHead } from "@treelease/git";
import { type Job, markedGit } from "../job.js";
import { attachClone, pointClone } from "./clone.js";
import type { Blueprint, Tree } from "./tree.js";
import { attachWorktree } from "./worktree.js";

/**
 * Makes a written tree, at its final path, a worktree or a clone; one that is so already only gets its HEAD.
 * Returns how many submodules it has.
 */
export async function attachTree(
  job: Job,
  tree: Tree,
  blueprint: Blueprint,
  branch: string | undefined,
): Promise<number> {
  const { site, gitDir } = tree;
  const git = markedGit(job, site.id, site.dir);
  if (site.kind === "clone") await (gitDir === undefined ? attachClone : pointClone)(job, tree, blueprint, branch);
  else if (gitDir === undefined) await attachWorktree(job, tree, blueprint, branch);
  else await pointHead(git, gitDir, { commit: blueprint.commit, branch });

  if (!job.config.submodules) return 0;
  const sources = [job.checkout.gitDir, job.checkout.commonDir];
  return initSubmodules(git, { sources, ownObjects: site.kind === "clone", timeoutMs: job.config.fetchTimeoutMs });
}
