import { extendGit, type GitContext, runGit } from "../runner.js";

/**
 * The context in which to write a commit's files with this many workers (0 is one for each core), or with one where more
 * are not safe: they forget an encoding that a subfolder's attributes name, write the file as it is, and succeed.
 */
export async function withWorkers(context: GitContext, commit: string, workers: string): Promise<GitContext> {
  const isSafe = workers === "1" || !(await namesEncoding(context, commit));
  return extendGit(context, { settings: [["checkout.workers", isSafe ? workers : "1"]] });
}

async function namesEncoding(context: GitContext, commit: string): Promise<boolean> {
  const { exitCode } = await runGit(context, {
    verb: "grep",
    flags: ["-q", "-F", "--no-recurse-submodules", "-eworking-tree-encoding"],
    operands: [commit],
    paths: [":(top,glob)**/.gitattributes"],
    exits: [0, 1],
  });
  return exitCode === 0;
}
