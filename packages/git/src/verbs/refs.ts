import { decodeName } from "../names.js";
import { type GitContext, gitFields, gitText, runGit } from "../runner.js";
import { retryWhileContended } from "./retry.js";

export interface ListedRef {
  name: string;
  id: string;
  /** What a symbolic ref points to; else empty. */
  target: string;
}

/** Git's rules for a branch, tag or remote name, and no leading dash. */
export function isValidRefName(name: string): boolean {
  const forbidden = /[\0-\x20\x7f~^:?*[\\]|\.\.|@\{|^[-/.]|\/[/.]|[/.]$|\.lock(\/|$)|^(@|HEAD)?$/;
  const fits = name.length <= 1024 && name.split("/").every((part) => Buffer.byteLength(part) <= 240);
  return fits && !forbidden.test(name);
}

/** The commits that revisions name, in one process. Those that name none are left out. */
export async function resolveCommits(context: GitContext, revisions: readonly string[]): Promise<Map<string, string>> {
  const asked = [...new Set(revisions)].filter((revision) => !revision.includes("\n"));
  const input = asked.map((revision) => `${revision}^{commit}\n`).join("");
  const lines = await gitFields(context, { verb: "cat-file", flags: ["--batch-check=%(objectname)"], input }, "\n");
  return new Map(
    asked.flatMap((revision, index) =>
      /^[0-9a-f]+$/.test(lines[index] ?? "") ? [[revision, lines[index] ?? ""]] : [],
    ),
  );
}

/** The refs below these prefixes, or all. `onBroken` hears of each one that git passes over as unreadable. */
export async function listRefs(
  context: GitContext,
  prefixes: readonly string[],
  onBroken?: (name: string) => void,
): Promise<ListedRef[]> {
  const flags = ["--format=%(objectname) %(refname) %(symref)"];
  const { stdout, stderr } = await runGit(context, { verb: "for-each-ref", flags, operands: prefixes });
  for (const [, name = ""] of stderr.matchAll(/ignoring broken ref (.*)/g)) onBroken?.(name);
  return [...stdout.toString("latin1").matchAll(/^(\w+) ([^ ]+) (.*)$/gm)].map(
    ([, id = "", name = "", target = ""]) => ({
      id,
      name: decodeName(Buffer.from(name, "latin1")),
      target: decodeName(Buffer.from(target, "latin1")),
    }),
  );
}

/** The ref that a symbolic ref points to, if it is one. */
export async function readSymbolicRef(context: GitContext, name: string): Promise<string | undefined> {
  return (
    (await gitText(context, { verb: "symbolic-ref", flags: ["-q"], operands: [name], exits: [0, 1, 128] })) || undefined
  );
}

/** Makes a branch that must not exist yet. It tracks nothing, whatever `branch.autoSetupMerge` says. */
export async function createBranch(context: GitContext, branch: string, commit: string, from: string): Promise<void> {
  const command = {
    verb: "update-ref",
    flags: [`-mbranch: Created from ${from}`],
    operands: [`refs/heads/${branch}`, commit, ""],
  };
  await retryWhileContended(context, () => runGit(context, command));
}

/** How many commits each side has that the other lacks. */
export async function countDivergence(
  context: GitContext,
  ours: string,
  theirs: string,
): Promise<{ ahead: number; behind: number }> {
  const counts = await gitText(context, {
    verb: "rev-list",
    flags: ["--left-right", "--count"],
    operands: [`${ours}...${theirs}`],
    paths: [],
  });
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  return { ahead, behind };
}
