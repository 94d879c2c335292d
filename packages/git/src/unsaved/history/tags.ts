import { pathExists } from "@treelease/system";
import { pathIn } from "../../names.js";
import { readSmallFile } from "../disk.js";
import type { Repository } from "../guard/repository.js";
import { lastValue } from "../guard/settings.js";
import type { CommitRules } from "./commits.js";
import { readReflog } from "./reflog.js";
import { idsUnder, type Refs } from "./refs.js";
import type { Tip } from "./tips.js";

export function isTag({ name }: Tip): boolean {
  return name.startsWith("tags/");
}

/** Whether a tag came with a repository of its own when that was made. */
export async function isInherited(repository: Repository, { ref = "", id }: Tip, surviving: Refs, rules: CommitRules) {
  const { gitDir, isReftable, settings } = repository;
  if (rules.survivor !== undefined) return surviving.get(ref) === id;
  if (isReftable) return rules.isSubmodule;
  // Cloning packs the tags that it brings. So does gc, but a tag that was made here keeps its log, if tags get one.
  const has = (path: string): Promise<boolean> => pathExists(pathIn(gitDir, path));
  const isTelling = rules.isSubmodule || lastValue(settings, "core.logallrefupdates") === "always";
  return isTelling && !(await has(ref)) && !(await has(`logs/${ref}`));
}

/** Whether a tag came from a remote, and so is as safe as a remote-tracking branch. A fetch from a path does not count. */
export async function wasFetched(repository: Repository, { ref = "", id }: Tip, refs: Refs, rules: CommitRules) {
  const last = (await readReflog(repository, ref)).at(-1);
  // A submodule logs no tags. Its last fetch is all that it remembers.
  if (!last && rules.isSubmodule) {
    const lines = (await readSmallFile(repository.gitDir, "FETCH_HEAD"))?.split("\n") ?? [];
    const endings = remotesOf(repository).map((url) => `\ttag '${ref.slice("refs/tags/".length)}' of ${url}`);
    return lines.some((line) => line.startsWith(id) && endings.some((ending) => line.endsWith(ending)));
  }
  const words = /^(?:fetch|pull)\b(.*): (?:storing|updating) \w+$/.exec(last?.message ?? "")?.[1]?.split(" ");
  const source = words?.find((word) => /^[^-\d]/.test(word));
  if (!words || last?.id !== id) return false;
  return source === undefined || idsUnder(refs, `refs/remotes/${source}/`).length > 0;
}

/** Its remotes' URLs, as `FETCH_HEAD` spells them. */
function remotesOf({ settings }: Repository): string[] {
  return settings
    .filter(([key]) => /^remote\..+\.url$/s.test(key))
    .map(([, url]) => url.replace(/^(\w+:\/\/)?[^/]*@/, "$1").replace(/(\.git)?\/*$/, ""));
}
