import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quoteName } from "../names.js";
import { extendGit, type GitContext, gitFields, gitText, runGit } from "../runner.js";

export interface ObjectCopy {
  /** The common directory of the repository that `context` is in. */
  from: string;
  /** The git directory that gets them. */
  into: string;
  tips: readonly string[];
  /** Tips whose objects it has already. */
  had: readonly string[];
  isPartial: boolean;
}

/** Makes an empty git directory with file refs and no templates, for a work tree that it will be moved into. */
export async function initGitDir(context: GitContext, gitDir: string, objectFormat: string): Promise<void> {
  await runGit(extendGit(context, { pins: { GIT_DEFAULT_REF_FORMAT: "files" } }), {
    verb: "init",
    flags: ["--quiet", "--bare", "--template=", `--object-format=${objectFormat}`],
    operands: [gitDir],
  });
}

/**
 * Writes what the tips reach, and nothing else, as a pack of the other repository's own: no hard link, no alternate.
 * Stored deltas are copied as they are, and no second process has to index them, as it would in a fetch.
 */
export async function copyObjects(context: GitContext, copy: ObjectCopy): Promise<void> {
  const had = new Set(copy.had);
  const wanted = [...new Set(copy.tips)].filter((tip) => !had.has(tip));
  if (wanted.length === 0) return;
  const prefix = join(copy.into, "objects", "pack", "pack");
  const packs = await gitFields(
    seeingBoth(context, copy),
    {
      verb: "pack-objects",
      flags: [
        "--revs",
        "--quiet",
        "--non-empty",
        "--delta-base-offset",
        "--window=0",
        ...(copy.isPartial ? ["--missing=allow-any"] : []),
      ],
      operands: [prefix],
      input: revisionLines(wanted, copy.had),
    },
    "\n",
  );
  if (copy.isPartial) await Promise.all(packs.map((pack) => writeFile(`${prefix}-${pack}.promisor`, "")));
}

/** Whether an earlier copy holds objects that the present tips no longer reach. */
export async function holdsUnreached(context: GitContext, copy: ObjectCopy): Promise<boolean> {
  const tips = new Set(copy.tips);
  const left = copy.had.filter((tip) => !tips.has(tip));
  if (left.length === 0) return false;
  const command = {
    verb: "rev-list",
    flags: ["--objects", "--max-count=1", "--stdin"],
    input: revisionLines(left, copy.tips),
  };
  return (await gitText(seeingBoth(context, copy), command)) !== "";
}

function revisionLines(wanted: readonly string[], unwanted: readonly string[]): string {
  return [...wanted, ...unwanted.map((tip) => `^${tip}`), ""].join("\n");
}

function seeingBoth(context: GitContext, { from, into }: ObjectCopy): GitContext {
  return withObjectsOf(extendGit(context, { pins: { GIT_OBJECT_DIRECTORY: join(into, "objects") } }), from);
}

/** Git that also sees another repository's objects. The path is quoted, as a colon would split it. */
export function withObjectsOf(context: GitContext, commonDir: string): GitContext {
  return extendGit(context, { pins: { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoteName(join(commonDir, "objects")) } });
}

/** Installs the hooks without which a push would leave LFS content behind. */
export async function installLfsHooks(context: GitContext): Promise<void> {
  await runGit(context, { verb: "lfs update", exits: [0, 1, 2] });
}
