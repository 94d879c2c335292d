import { joinNames } from "../../names.js";
import { type GitContext, gitText } from "../../runner.js";
import { listRefs } from "../../verbs/refs.js";
import { mustKeep, readSmallFile } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { isObjectId } from "../objects.js";

export interface Head {
  /** Absent on a branch that has no commit yet. */
  id: string | undefined;
  branch: string | undefined;
}

/** Full ref names, and the object that each names. */
export type Refs = Map<string, string>;

export const PER_WORKTREE = ["refs/worktree/", "refs/bisect/", "refs/rewritten/"];

export async function readHead({ kind, git, gitDir, commonDir, isReftable }: Repository): Promise<Head> {
  const stored = isReftable ? undefined : (await readSmallFile(gitDir, "HEAD"))?.trimEnd();
  if (isObjectId(stored)) return { id: stored, branch: undefined };
  const ref =
    /^ref: (refs\/heads\/(?!.*\.\.).+)$/.exec(stored ?? "")?.[1] ??
    (await gitText(git, { verb: "symbolic-ref", flags: ["-q"], operands: ["HEAD"], exits: [0, 1] }));
  const branch = ref.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : undefined;
  const loose = isReftable || !branch ? undefined : (await readSmallFile(commonDir, ref))?.trimEnd();
  if (isObjectId(loose)) return { id: loose, branch };
  // A new clone's branch is packed. The user's own list may be long, and git searches that faster.
  if (kind === "clone" && branch && !isReftable && loose === undefined) {
    const packed = (await readSmallFile(commonDir, "packed-refs")) ?? "";
    const end = packed.indexOf(` ${ref}\n`);
    const found = end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
    if (isObjectId(found)) return { id: found, branch };
  }
  const id = await gitText(git, { verb: "rev-parse", flags: ["-q", "--verify"], operands: ["HEAD"], exits: [0, 1] });
  if (id) return { id, branch };
  if (loose !== undefined || !branch) throw mustKeep(`HEAD is damaged in ${gitDir}.`);
  return { id: undefined, branch: undefined };
}

/** With `strict`, a ref that git cannot read is an error: it may have been the only way to some commit. */
export async function readRefs(git: GitContext, prefixes: string[] = [], { strict = false } = {}): Promise<Refs> {
  const refs = await listRefs(git, prefixes, (name) => {
    if (strict && !name.startsWith("refs/remotes/")) throw mustKeep(`The ref ${name} is damaged.`);
  });
  return new Map(refs.map(({ name, id }) => [name, id]));
}

export function idsUnder(refs: Refs, prefix: string): string[] {
  return [...refs].filter(([name]) => name.startsWith(prefix)).map(([, id]) => id);
}

/** Runs `rev-list` over what `tips` reach and `excluded` do not. Objects that are gone are passed over. */
export async function listRevisions(
  git: GitContext,
  tips: readonly string[],
  excluded: readonly string[],
  flags: string[] = [],
): Promise<string[]> {
  const known = new Set(excluded);
  const wanted = tips.filter((id) => !known.has(id));
  if (wanted.length === 0) return [];
  const input = joinNames([...wanted, ...[...known].map((id) => `^${id}`)], "\n");
  const text = await gitText(git, { verb: "rev-list", flags: ["--ignore-missing", ...flags, "--stdin"], input });
  return text.split("\n").filter(Boolean);
}
