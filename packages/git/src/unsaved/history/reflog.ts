import { gitFields } from "../../runner.js";
import { mustKeep, readSmallFile } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { lookUpObjects } from "../objects.js";

/** A ref's arrival at a commit. */
export interface Move {
  id: string;
  message: string;
  /** It had no commit just before, as on a branch made by `checkout --orphan`. */
  isFromNothing?: boolean;
}

interface Rebase {
  from: Move;
  /** The subjects of the commits that it wrote. */
  subjects: Set<string>;
  hasSquashed: boolean;
  hasNewCommits: boolean;
}

const REBASE_STEP = /^(?:rebase|pull)\b.*? \((\w+)\)(?:: (.*))?$/s;
const MAKES_COMMITS = /^(commit|cherry-pick|revert|am|merge|pull)\b/;
/** After these, the commit that HEAD was at is an ancestor of the new one, or was amended into it. */
const BUILDS_ON =
  /^((commit( \((?!initial)[\w-]+\))?|cherry-pick|revert|am): |(merge|pull)\b.*: (Fast-forward|Merge made))/s;

/** A ref's log, oldest first. */
export async function readReflog(repository: Repository, ref: string): Promise<Move[]> {
  const { git, gitDir, commonDir } = repository;
  if (repository.isReftable) {
    const [current] = await lookUpObjects(git, [ref]);
    if (!current && ref === "HEAD") throw mustKeep("HEAD has no commit, so git cannot show where it has been.");
    if (!current) return [];
    const command = { verb: "log", flags: ["-g", "-z", "--format=%H %gs"], operands: [ref], paths: [] };
    const lines = (await gitFields(git, command)).reverse();
    return lines.map((line) => ({ id: line.slice(0, current.id.length), message: line.slice(current.id.length + 1) }));
  }
  const moves: Move[] = [];
  const text = (await readSmallFile(ref === "HEAD" ? gitDir : commonDir, `logs/${ref}`)) ?? "";
  for (const [, from = "", id = "", message = ""] of text.matchAll(/^([0-9a-f]+) ([0-9a-f]+) [^\t\n]*\t?([^\n]*)/gm)) {
    // The ref moved without a line, as HEAD does when its branch is changed from another worktree.
    if (moves.at(-1)?.id !== from && /[^0]/.test(from)) moves.push({ id: from, message: "" });
    if (/[^0]/.test(id)) moves.push({ id, message, isFromNothing: !/[^0]/.test(from) });
  }
  return moves;
}

/** The commits that HEAD was at and has left, less those that an amend or a finished rebase replaced. */
export async function findLeftBehind(repository: Repository, head: string | undefined, starts: readonly string[]) {
  const log = await readReflog(repository, "HEAD");
  // Where a tree stood before it was handed out is not its owner's doing.
  const handedOut = log.findIndex(
    ({ id, message }) => starts.includes(id) || MAKES_COMMITS.test(message) || REBASE_STEP.test(message),
  );
  const moves = starts.includes(log[handedOut]?.id ?? "") ? log.slice(handedOut) : log;
  const left = new Set<string>();
  const subjects = new Map<string, string>();
  const branchLogs = new Map<string, Move[]>();
  let rebase: Rebase | undefined;
  let at: Move | undefined;

  const wasRewritten = ({ from, subjects: written }: Rebase): boolean => written.has(subjects.get(from.id) ?? "\0");
  const endDetached = (): void => {
    // A rebase of a detached HEAD logs no end, so only what it wrote tells it from one that was given up.
    if (rebase && (wasRewritten(rebase) || rebase.hasSquashed)) left.delete(rebase.from.id);
    rebase = undefined;
  };

  for (const move of moves) {
    const buildsOn = BUILDS_ON.test(move.message);
    const [, step, detail = ""] = buildsOn ? [] : (REBASE_STEP.exec(move.message) ?? []);
    if (step === "start") {
      endDetached();
      if (at) left.add(at.id);
      rebase = at && { from: at, subjects: new Set(), hasSquashed: false, hasNewCommits: false };
    } else if (step === "abort") {
      if (at && rebase?.hasNewCommits) left.add(at.id);
      rebase = undefined;
    } else if (step === "finish") {
      // `git rebase main other` starts from wherever HEAD is, and only the branch's log says what it replaced.
      const branch = /^returning to (refs\/heads\/(?!.*\.\.).+)/.exec(detail)?.[1];
      if (branch && !branchLogs.has(branch)) branchLogs.set(branch, await readReflog(repository, branch));
      const branchLog = branchLogs.get(branch ?? "") ?? [];
      const end = branchLog.findIndex(({ id, message }) => id === move.id && message.includes("(finish)"));
      const replaced = end > 0 ? branchLog[end - 1] : rebase && wasRewritten(rebase) ? rebase.from : undefined;
      if (replaced) left.delete(replaced.id);
      rebase = undefined;
    } else if (step !== undefined) {
      rebase?.subjects.add(detail);
      if (rebase && /^(squash|fixup)$/.test(step)) rebase.hasSquashed = true;
    } else if (buildsOn && !move.isFromNothing) {
      if (rebase) rebase.hasNewCommits = true;
    } else if (move.message !== "rebase: fast-forward") {
      if (at) left.add(at.id);
      if (move.message.startsWith("checkout:")) endDetached();
    }
    if (!subjects.has(move.id)) subjects.set(move.id, move.message.slice(move.message.indexOf(": ") + 2));
    // A rebase only passes through the commits that it keeps: it may yet be aborted, or drop them.
    if (step === undefined || step === "abort") left.delete(move.id);
    at = move;
  }
  endDetached();
  if (at) left.add(at.id);
  if (head) left.delete(head);
  return [...left];
}
