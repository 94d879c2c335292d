import { joinNames, quoteName, readRows } from "../names.js";
import { type GitContext, gitFields, runGit } from "../runner.js";
import { mustKeep } from "./disk.js";

export interface GitObject {
  id: string;
  type: string;
  size: number;
}

export interface RawChange {
  path: string;
  /** Git's letter, such as `A`, `D`, `M` or `U`. */
  status: string;
  /** The newer side. */
  mode: string;
  id: string;
}

export const GITLINK = "160000";
const BATCH_BYTES = 32 * 2 ** 20;

export function isObjectId(text: unknown): text is string {
  return typeof text === "string" && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

/** What each name stands for, in order; `undefined` where the repository has no such object. */
export async function lookUpObjects(git: GitContext, names: readonly string[]): Promise<(GitObject | undefined)[]> {
  if (names.length === 0) return [];
  const command = { verb: "cat-file", flags: ["--batch-check", "--buffer"], input: joinNames(names, "\n") };
  return (await gitFields(git, command, "\n")).map((line) => {
    const [, id, type = "", size] = /^(\w+) (\w+) (\d+)$/.exec(line) ?? [];
    return id === undefined ? undefined : { id, type, size: Number(size) };
  });
}

/** The content of each object, in order, read in batches of bounded size. */
export async function* readObjects(git: GitContext, objects: readonly GitObject[]): AsyncGenerator<Buffer> {
  for (let next = 0; next < objects.length;) {
    const first = next;
    let bytes = 0;
    while (next < objects.length && bytes < BATCH_BYTES) bytes += (objects[next++]?.size ?? 0) + 100;
    const batch = objects.slice(first, next);
    const input = batch.map(({ id }) => `${id}\n`).join("");
    const { stdout } = await runGit(git, { verb: "cat-file", flags: ["--batch"], input, maxOutputBytes: bytes });
    let offset = 0;
    for (const { id, type, size } of batch) {
      const header = `${id} ${type} ${size}\n`;
      const start = offset + header.length;
      if (stdout.toString("latin1", offset, start) !== header) throw mustKeep(`Git could not read object ${id}.`);
      yield stdout.subarray(start, start + size);
      offset = start + size + 1;
    }
  }
}

/** The blob id of each file, in order. */
export async function hashFiles(git: GitContext, paths: readonly string[], flags: string[] = []): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = joinNames(paths.map(quoteName), "\n");
  return gitFields(git, { verb: "hash-object", flags: [...flags, "--stdin-paths"], input }, "\n");
}

/** Runs one of git's plumbing diffs, which starts no external program and enters no submodule. */
export async function diffRaw(git: GitContext, verb: string, flags: string[], operands: string[] = []) {
  const submodules = `--ignore-submodules=${verb === "diff-files" ? "all" : "none"}`;
  const all = ["--raw", "-z", "--no-abbrev", "--no-renames", submodules, ...flags];
  const rows = await readRows(git, { verb, flags: all, operands, paths: [] }, 2);
  return rows.map(([facts = "", path = ""]): RawChange => {
    const [, mode = "", , id = "", status = ""] = facts.split(" ");
    return { path, status, mode, id };
  });
}
