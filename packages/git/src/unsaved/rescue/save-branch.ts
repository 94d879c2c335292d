import { TreeleaseError } from "@treelease/resource-contract";
import { runGit } from "../../runner.js";
import type { WorkTree } from "../../work-tree.js";
import { withRepository } from "../guard/repository.js";
import { findUnpushedLfs, lfsMissingFrom } from "../history/lfs.js";
import { idsUnder, listRevisions, readRefs } from "../history/refs.js";
import type { SaveBranchOptions } from "../types.js";
import { countUnpushed } from "../unpushed.js";
import { copyLfsObjects } from "./copy.js";
import { copyCommits, durableGit, fetchLocally, syncRefFolders } from "./transfer.js";

/**
 * Gives the user's repository the unpushed commits of a clone's branch, with their LFS content. Returns the branch
 * that has them, or `undefined` when there are none. No branch is rewound, and none that is checked out moves.
 */
export function saveBranch(tree: WorkTree, options: SaveBranchOptions): Promise<string | undefined> {
  const { branch, fallbackBranch, survivor } = options;
  return withRepository(tree, options, async (repository) => {
    const ownRefs = await readRefs(repository.git);
    const tip = ownRefs.get(`refs/heads/${branch}`);
    if (tip === undefined || (await countUnpushed(repository, tip, ownRefs, options)) === 0) return undefined;

    const git = await durableGit(survivor, options);
    const lfs = await findUnpushedLfs(repository, {
      tips: [tip],
      pushed: idsUnder(ownRefs, "refs/remotes/"),
      staged: [],
    });
    await copyLfsObjects(tree.gitDir, await lfsMissingFrom(survivor, lfs), survivor);
    await copyCommits(git, repository.source, [tip]);
    await syncRefFolders(survivor, []);

    const branches = await readRefs(git, ["refs/heads/"]);
    const names = [branch, fallbackBranch, `${fallbackBranch}-${tip.slice(0, 8)}`];
    for (const name of names) {
      const id = branches.get(`refs/heads/${name}`);
      if (id !== undefined && (await listRevisions(git, [tip], [id], ["--max-count=1"])).length === 0) return name;
    }
    let refusal = "";
    for (const name of names) {
      const ref = `refs/heads/${name}`;
      await runGit(git, { verb: "check-ref-format", operands: [ref] });
      // A fetch without `+` is git's own test: fast-forward only, and not checked out, rebased or bisected anywhere.
      const { exitCode, stderr } = await fetchLocally(git, survivor, [`${tip}:${ref}`], [0, 1, 128]);
      if (exitCode === 0 && (await readRefs(git, [ref])).get(ref) === tip) {
        await syncRefFolders(survivor, [ref]);
        return name;
      }
      refusal = stderr.trim();
    }
    throw new TreeleaseError("resource_unavailable", `Could not save ${branch} in ${survivor}: ${refusal}`, {
      hint: "Mend what git reports. The clone is kept until then.",
    });
  });
}
