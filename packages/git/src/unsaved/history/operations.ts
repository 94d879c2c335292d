import { allFinished } from "@treelease/system";
import { listTree, readFolder, readSmallFile } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { isObjectId, lookUpObjects } from "../objects.js";
import type { Tip } from "./tips.js";

export interface Operations {
  /** Such as `rebase`. */
  names: string[];
  /** Their state, relative to the git directory. */
  files: string[];
  /** The commits that they need to go on or to be aborted. */
  tips: Tip[];
}

const MARKS: Record<string, string> = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  MERGE_AUTOSTASH: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  sequencer: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_START: "bisect",
  NOTES_MERGE_PARTIAL: "notes merge",
};

/** Refs outside `refs/`, which a reftable repository keeps in its tables. */
export const OPERATION_REFS = [
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "MERGE_AUTOSTASH",
  "REBASE_HEAD",
  "NOTES_MERGE_PARTIAL",
];
export const OPERATION_FILE =
  /^((rebase-merge|rebase-apply|sequencer|NOTES_MERGE_WORKTREE)(\/|$)|(MERGE_(HEAD|MSG|MODE)|NOTES_MERGE_REF|SQUASH_MSG|BISECT_\w+)$)/;
const NAMES_COMMITS = /^(MERGE_HEAD|BISECT_START|sequencer\/head|rebase-\w+\/(orig-head|onto|autostash))$/;

/** The git operations that are paused. */
export async function findOperations({ git, gitDir, isReftable }: Repository): Promise<Operations> {
  const top = await readFolder(gitDir);
  const hasMark = top.some(({ name }) => Object.hasOwn(MARKS, name));
  if (!hasMark && !isReftable) return { names: [], files: [], tips: [] };
  const ids = isReftable
    ? (await lookUpObjects(git, OPERATION_REFS)).map((object) => object?.id)
    : await allFinished(OPERATION_REFS.map(async (ref) => (await readSmallFile(gitDir, ref))?.trim()));
  const tips = OPERATION_REFS.flatMap((ref, at): Tip[] => {
    const id = ids[at];
    return isObjectId(id) ? [{ name: `operation/${ref}`, id, ref }] : [];
  });
  const marks = [...top.map(({ name }) => name), ...tips.map(({ ref = "" }) => ref)];
  const names = [...new Set(marks.flatMap((mark) => (Object.hasOwn(MARKS, mark) ? (MARKS[mark] ?? []) : [])))];
  // REBASE_HEAD can outlast its rebase.
  if (names.length === 0) return { names, files: [], tips: [] };

  const state = top.filter(({ name }) => OPERATION_FILE.test(name));
  const below = await allFinished(state.map(({ name, kind }) => (kind === "folder" ? listTree(gitDir, name) : [])));
  const files = [...state, ...below.flat()].filter(({ kind }) => kind === "file").map(({ name }) => name);
  for (const file of files.filter((name) => NAMES_COMMITS.test(name))) {
    const words = (await readSmallFile(gitDir, file))?.split(/\s+/) ?? [];
    for (const id of words.filter(isObjectId)) tips.push({ name: `operation/${id}`, id });
  }
  return { names: names.sort(), files, tips };
}
