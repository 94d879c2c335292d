import { join } from "node:path";
import { type DeclaredSubmodule, initSubmodules, pointHead, readConfig } from "@treelease/git";
import { pathExists } from "@treelease/system";
import { type Job, markedGit } from "../job.js";
import type { Blueprint } from "./blueprint.js";
import { attachClone, pointClone } from "./clone.js";
import type { Tree } from "./tree.js";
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
  return initSubmodules(git, {
    sources: [job.checkout.gitDir, job.checkout.commonDir],
    ownObjects: site.kind === "clone",
    timeoutMs: job.config.fetchTimeoutMs,
    isWanted: job.sandboxed ? (submodule) => isDeclaredByCheckout(job, submodule) : undefined,
  });
}

/** A sandbox may have written the branch's `.gitmodules`, and must not choose what the host's credentials fetch for it. */
async function isDeclaredByCheckout({ git, checkout, log }: Job, { name, url }: DeclaredSubmodule): Promise<boolean> {
  const file = join(checkout.dir, ".gitmodules");
  const trusted = (await pathExists(file)) ? (await readConfig(git, file)).get(`submodule.${name}.url`) : undefined;
  if (trusted !== undefined && trusted === url) return true;
  log(
    `Not checking out the submodule ${JSON.stringify(name)}: the checkout's .gitmodules does not have it at that URL.\n`,
  );
  return false;
}
