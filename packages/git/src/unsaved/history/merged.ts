import { throwIfAborted } from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import { hasRawBytes } from "../../names.js";
import { extendGit, type GitCommand, type GitContext, gitFields, gitText, runGit } from "../../runner.js";
import { diffRaw } from "../objects.js";
import { listRevisions } from "./refs.js";

const MAX_BASE_COMMITS = 2000;
const MAX_PATHSPECS = 200;
const MAX_PATCH_BYTES = 64 * 2 ** 20;
const PATCH = [
  "-p",
  "-r",
  "-U1",
  "--full-index",
  "--no-renames",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=none",
];

/** Whether what `tip` changes has reached one of `bases` under other commit ids. When in doubt, it has not. */
export async function isMerged(git: GitContext, tip: string, bases: readonly string[]): Promise<boolean> {
  for (const base of new Set(bases)) {
    if (await isMergedInto(git, tip, base).catch(() => throwIfAborted(git.signal))) return true;
  }
  return false;
}

async function isMergedInto(git: GitContext, tip: string, base: string): Promise<boolean> {
  const fork = await gitText(git, { verb: "merge-base", operands: [tip, base], exits: [0, 1] });
  if (fork === "" || fork === base) return false;
  const [changes, remaining] = await allFinished([
    diffRaw(git, "diff-tree", ["-r"], [fork, tip]),
    diffRaw(git, "diff-tree", ["-r"], [base, tip]),
  ]);
  // Commits that cancel out were merged nowhere, and only they hold what came in between.
  if (changes.length === 0) return false;
  const paths = changes.map(({ path }) => path);
  const differing = new Set(remaining.map(({ path }) => path));
  if (!paths.some((path) => differing.has(path))) return true;

  // The base has changed those files besides: look among its commits for the same patches.
  const pathspecs = paths.length > MAX_PATHSPECS || paths.some(hasRawBytes) ? [] : paths;
  const literal = extendGit(git, { pins: { GIT_LITERAL_PATHSPECS: "1" } });
  const flags = ["--no-merges", "--full-history", `--max-count=${MAX_BASE_COMMITS}`];
  const theirs = await gitFields(
    literal,
    { verb: "rev-list", flags, operands: [base, `^${fork}`], paths: pathspecs },
    "\n",
  );
  if (theirs.length === 0) return false;
  const ours = await listRevisions(git, [tip], [base]);
  const [landed, [squashed], each] = await allFinished([
    patchIds(literal, theirs, pathspecs),
    patchIds(git, [`${tip} ${fork}`]),
    patchIds(git, ours),
  ]);
  // Counted, as a change that was made, undone and made again has to have landed twice.
  const take = (id: string): boolean => landed.includes(id) && landed.splice(landed.indexOf(id), 1).length > 0;
  // A merge or an empty commit has no patch, and so is never taken for rebased.
  return (squashed !== undefined && landed.includes(squashed)) || (each.length === ours.length && each.every(take));
}

async function patchIds(git: GitContext, commits: string[], paths: string[] = []): Promise<string[]> {
  const input = `${commits.join("\n")}\n`;
  const diff: GitCommand = {
    verb: "diff-tree",
    flags: ["--stdin", ...PATCH],
    paths,
    input,
    maxOutputBytes: MAX_PATCH_BYTES,
  };
  const { stdout } = await runGit(git, diff);
  // Without --verbatim, a fix that only indents would count as merged.
  const lines = await gitFields(git, { verb: "patch-id", flags: ["--verbatim"], input: stdout }, "\n");
  return lines.map((line) => line.slice(0, line.indexOf(" ")));
}
