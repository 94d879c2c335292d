import { pathExists } from "@treelease/system";
import { pathIn } from "../../names.js";
import type { Repository } from "../guard/repository.js";
import { lookUpObjects } from "../objects.js";
import type { UnpushedOptions } from "../types.js";
import { isMerged } from "./merged.js";
import { readReflog } from "./reflog.js";
import { type Head, idsUnder, listRevisions, type Refs } from "./refs.js";
import { findSurvivors } from "./survivors.js";
import type { Tip, Tips } from "./tips.js";

export interface CommitRules extends UnpushedOptions {
  /** The commits that it was handed out at. */
  starts: readonly string[];
  isSubmodule: boolean;
  /** Refs that do not count as surviving: those of the rescue that is being written. */
  ignoredPrefix?: string | undefined;
}

export interface UnsavedCommits {
  /** The commits that no surviving ref reaches, and the tags that are its own. */
  ids: string[];
  /** What a rescue keeps: each named tip, and those left behind that lead to unsaved commits. */
  tips: Tip[];
}

const MAX_MERGE_CHECKS = 32;

export async function findUnsavedCommits(
  repository: Repository,
  head: Head,
  { tips: all, refs }: Tips,
  rules: CommitRules,
): Promise<UnsavedCommits> {
  // A worktree's branch is the repository's, and stays.
  const onBranch = repository.kind === "worktree" && head.branch && head.id ? [head.id] : [];
  const known = new Set([...rules.starts, ...onBranch, ...idsUnder(refs, "refs/remotes/")]);
  if (all.every((tip) => known.has(tip.id) && !isTag(tip))) return { ids: [], tips: all.filter((tip) => !isLeft(tip)) };

  const survivors = await findSurvivors(repository, refs, rules);
  const { git } = survivors;
  const isInherited = async (tip: Tip): Promise<boolean> => {
    if (!isTag(tip)) return false;
    if (!rules.isSubmodule) return survivors.refs.get(tip.ref ?? "") === tip.id;
    // Cloning packs the tags that it brings.
    return repository.isReftable || !(await pathExists(pathIn(repository.gitDir, tip.ref ?? "")));
  };
  const own: Tip[] = [];
  for (const tip of all) {
    if (await isInherited(tip)) continue;
    if (isTag(tip) && (await wasFetched(repository, tip, refs))) known.add(tip.id);
    else own.push(tip);
  }
  const objects = await lookUpObjects(repository.git, idsOf(own));
  const tips = own.filter((_, at) => objects[at]);
  const annotated = new Set(objects.flatMap((object) => (object && object.type !== "commit" ? object.id : [])));

  const surviving = new Set([...known, ...survivors.pushed, ...survivors.refs.values()]);
  let commits = new Set(await listRevisions(git, idsOf(tips), [...surviving]));
  if (commits.size > 0 && survivors.bases.length > 0) {
    // A stash holds more than its tree, and a tag or a paused operation needs these very commits.
    const mergeable = tips.filter(({ name, id }) => /^(head$|heads\/|left\/)/.test(name) && commits.has(id));
    const before = surviving.size;
    for (const id of [...new Set(idsOf(mergeable))].slice(0, MAX_MERGE_CHECKS)) {
      if (await isMerged(git, id, survivors.bases)) surviving.add(id);
    }
    if (surviving.size > before) commits = new Set(await listRevisions(git, idsOf(tips), [...surviving]));
  }

  // Only beside the user's repository can a plain tag on a known commit be told from one that came with the clone.
  const isOwnTag = (tip: Tip): boolean =>
    annotated.has(tip.id) ? !surviving.has(tip.id) : isTag(tip) && rules.survivor !== undefined;
  const tags = rules.isSubmodule ? [] : tips.filter(isOwnTag);
  return {
    ids: [...new Set([...commits, ...idsOf(tags)])],
    tips: tips.filter((tip) => !isLeft(tip) || commits.has(tip.id)),
  };
}

/** Whether a tag came from a remote, and so is as safe as a remote-tracking branch. A fetch from a path does not count. */
async function wasFetched(repository: Repository, { ref = "", id }: Tip, refs: Refs): Promise<boolean> {
  const last = (await readReflog(repository, ref)).at(-1);
  const words = /^(?:fetch|pull)\b(.*): (?:storing|updating) \w+$/.exec(last?.message ?? "")?.[1]?.split(" ");
  const source = words?.find((word) => /^[^-\d]/.test(word));
  if (!words || last?.id !== id) return false;
  return source === undefined || idsUnder(refs, `refs/remotes/${source}/`).length > 0;
}

export function idsOf(tips: readonly Tip[]): string[] {
  return tips.map(({ id }) => id);
}

function isTag({ name }: Tip): boolean {
  return name.startsWith("tags/");
}

function isLeft({ name }: Tip): boolean {
  return name.startsWith("left/");
}
