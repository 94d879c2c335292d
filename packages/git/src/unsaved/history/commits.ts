import type { Repository } from "../guard/repository.js";
import { lookUpObjects } from "../objects.js";
import type { InspectOptions, UnpushedOptions } from "../types.js";
import { isMerged } from "./merged.js";
import { type Head, idsUnder, listRevisions, type Refs } from "./refs.js";
import { findSurvivors, type Survivors } from "./survivors.js";
import { isInherited, isTag, wasFetched } from "./tags.js";
import type { Tip, Tips } from "./tips.js";

export interface CommitRules extends UnpushedOptions, Pick<InspectOptions, "ignoredPrefix" | "published"> {
  /** The commits that it was handed out at. */
  starts: readonly string[];
  isSubmodule: boolean;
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
  const known = new Set([...safeStarts(repository, head, refs, rules), ...idsUnder(refs, "refs/remotes/")]);
  if (all.every((tip) => known.has(tip.id) && !isTag(tip))) return { ids: [], tips: all.filter((tip) => !isLeft(tip)) };

  const survivors = await findSurvivors(repository, refs, rules);
  const { git } = survivors;
  const own: Tip[] = [];
  for (const tip of all) {
    if (!isTag(tip)) own.push(tip);
    else if (await isInherited(repository, tip, survivors.refs, rules)) continue;
    else if (rules.published?.get(tip.ref ?? "") === tip.id || (await wasFetched(repository, tip, refs, rules)))
      known.add(tip.id);
    else own.push(tip);
  }
  const objects = await lookUpObjects(repository.git, idsOf(own));
  const tips = own.filter((_, at) => objects[at]);
  const annotated = new Set(objects.flatMap((object) => (object && object.type !== "commit" ? object.id : [])));

  const surviving = new Set([...known, ...survivors.pushed, ...survivors.refs.values()]);
  const listUnsaved = async () => new Set(await listRevisions(git, idsOf(tips), [...surviving]));
  let commits = await listUnsaved();
  // Only ids that are here: a partial clone would try to download each of the others.
  const published = [...(rules.published?.values() ?? [])].filter((id) => commits.has(id));
  const unsavedTips = tips.filter(({ id }) => commits.has(id));
  const elsewhere = [...published, ...(await findMerged(survivors, unsavedTips, head))];
  for (const id of elsewhere) surviving.add(id);
  if (elsewhere.length > 0) commits = await listUnsaved();

  // Only beside the user's repository can a plain tag on a known commit be told from one that came with the clone.
  const isOwnTag = (tip: Tip): boolean =>
    annotated.has(tip.id) ? !surviving.has(tip.id) : isTag(tip) && rules.survivor !== undefined;
  return {
    ids: [...new Set([...commits, ...idsOf(tips.filter(isOwnTag))])],
    tips: tips.filter((tip) => !isLeft(tip) || commits.has(tip.id)),
  };
}

/** The commits that need no looking up to be called safe. */
function safeStarts({ kind }: Repository, head: Head, refs: Refs, { starts, survivor }: CommitRules): string[] {
  // A worktree's branch is the repository's, and stays.
  if (kind === "worktree") return [...starts, ...(head.branch && head.id ? [head.id] : [])];
  // The branch that a clone was copied from may since have been deleted, and the clone's own would go with it.
  const branches = survivor === undefined ? [] : idsUnder(refs, "refs/heads/");
  return starts.filter((id) => !branches.includes(id));
}

/** The tips whose changes live on under other commit ids. */
async function findMerged({ git, bases }: Survivors, tips: readonly Tip[], head: Head): Promise<string[]> {
  // A stash holds more than its tree, and a tag or a paused operation needs these very commits.
  const mergeable = tips.filter(({ name }) => /^(head$|heads\/|left\/)/.test(name));
  const named = new Set(idsOf(tips.filter((tip) => !isLeft(tip))));
  const merged: string[] = [];
  for (const id of [...new Set(idsOf(mergeable))].slice(0, MAX_MERGE_CHECKS)) {
    // What HEAD left may have been picked or squashed into it, as by `reset --soft` and a new commit.
    if (await isMerged(git, id, head.id && !named.has(id) ? [head.id, ...bases] : bases)) merged.push(id);
  }
  return merged;
}

export function idsOf(tips: readonly Tip[]): string[] {
  return tips.map(({ id }) => id);
}

function isLeft({ name }: Tip): boolean {
  return name.startsWith("left/");
}
