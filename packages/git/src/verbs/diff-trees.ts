import { type GitContext, runGit } from "../runner.js";

export interface TreeChange {
  /** Its bytes, one to a character: a name need not be UTF-8. */
  rawPath: string;
  /** `000000` on the side that lacks it. */
  oldMode: string;
  newMode: string;
  newId: string;
}

/** Every file that differs between two commits. */
export async function diffTrees(context: GitContext, from: string, to: string): Promise<TreeChange[]> {
  if (from === to) return [];
  const flags = ["-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];
  const { stdout } = await runGit(context, { verb: "diff-tree", flags, operands: [from, to], paths: [] });
  return [...stdout.toString("latin1").matchAll(/:(\d+) (\d+) \w+ (\w+) \w\0([^\0]+)\0/gy)].map(
    ([, oldMode = "", newMode = "", newId = "", rawPath = ""]) => ({ rawPath, oldMode, newMode, newId }),
  );
}
