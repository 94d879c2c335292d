import { type GitCommand, type GitContext, gitText, runGit } from "../runner.js";
import type { TreeChange } from "./diff-trees.js";

const BLOCK_BYTES = 4096;
/** Assumed for a file of a partial clone, where asking for its size would download it. */
const TYPICAL_FILE_BYTES = 16 * 1024;

/** What a commit's files take on disk, in whole blocks. With `folders`, only those and the top-level files. */
export function measureCheckout(
  context: GitContext,
  commit: string,
  { isPartial, folders = [] }: { isPartial: boolean; folders?: readonly string[] | undefined },
): Promise<number> {
  const flags = ["-r", "--full-tree", isPartial ? "--object-only" : "--format=%(objectsize)"];
  const literal = { ...context, pins: { ...context.pins, GIT_LITERAL_PATHSPECS: "1" } };
  return sumLines(
    literal,
    { verb: "ls-tree", flags, operands: [commit], paths: folders },
    isPartial ? () => TYPICAL_FILE_BYTES : inBlocks,
  );
}

/** What the new sides of these changes take on disk. */
export async function measureChanges(
  context: GitContext,
  changes: readonly TreeChange[],
  { isPartial }: { isPartial: boolean },
): Promise<number> {
  const ids = changes.filter(({ newMode }) => newMode.startsWith("10")).map(({ newId }) => `${newId}\n`);
  if (isPartial || ids.length === 0) return ids.length * TYPICAL_FILE_BYTES;
  return sumLines(context, { verb: "cat-file", flags: ["--batch-check=%(objectsize)"], input: ids.join("") }, inBlocks);
}

/** The size of a repository's object store, its alternates aside. */
export async function measureObjects(context: GitContext): Promise<number> {
  const report = await gitText(context, { verb: "count-objects", flags: ["-v"] });
  return [...report.matchAll(/^size(?:-pack)?: (\d+)$/gm)].reduce(
    (sum, [, kibibytes]) => sum + Number(kibibytes) * 1024,
    0,
  );
}

function inBlocks(line: string): number {
  return Math.ceil((Number(line) || 0) / BLOCK_BYTES) * BLOCK_BYTES;
}

async function sumLines(context: GitContext, command: GitCommand, weigh: (line: string) => number): Promise<number> {
  let total = 0;
  let rest = "";
  const onStdout = (chunk: Buffer): void => {
    const lines = (rest + chunk.toString("latin1")).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) total += weigh(line);
  };
  await runGit(context, { ...command, onStdout });
  return total;
}
