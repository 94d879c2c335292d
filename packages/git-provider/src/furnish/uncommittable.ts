import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { filterIgnored, filterTracked, guardedGit, markSkipWorktree } from "@treelease/git";
import { allFinished, pathExists } from "@treelease/system";
import { readFacts, readText, userGitFile } from "../checkout/facts.js";
import { type Job, markedGit } from "../job.js";
import { type Site, workTreeOf } from "../site/site.js";
import { setOwnConfig } from "../site/worktree.js";

/** Makes sure that `git add -A` would pass over these paths, and returns those for which that holds. */
export async function keepOutOfCommits(job: Job, site: Site, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const tree = workTreeOf(site);
  // A worktree is asked as its owner would ask it, with the user's own ignore rules.
  const git = site.kind === "clone" ? await guardedGit(tree, job) : markedGit(job, site.id, site.dir);
  const ignored = await filterIgnored(git, paths);
  const exposed = paths.filter((path) => !ignored.has(path));
  if (exposed.length === 0) return ignored;

  const tracked = await filterTracked(git, exposed);
  const untracked = exposed.filter((path) => !tracked.has(path));
  await allFinished([markSkipWorktree(git, [...tracked]), untracked.length > 0 && exclude(job, site, untracked)]);
  const excluded = await filterIgnored(git, untracked);
  for (const path of untracked) {
    if (!excluded.has(path)) job.log(`Not copying ${path}: a .gitignore rule would let it be committed.\n`);
  }
  return new Set([...ignored, ...tracked, ...excluded]);
}

async function exclude(job: Job, site: Site, paths: string[]): Promise<void> {
  const { gitDir } = workTreeOf(site);
  const rules = `\n${paths.map((path) => `/${path.replace(/[*?[\\ ]/g, "\\$&").replace(/[\r\n]/g, "?")}\n`).join("")}`;
  if (site.kind === "clone") return appendFile(join(gitDir, "info", "exclude"), rules);

  // `info/exclude` is shared with the user's checkout. A worktree's own ignore file replaces the user's, so it starts as a copy.
  const file = join(gitDir, "treelease-exclude");
  if (await pathExists(file)) return appendFile(file, rules);
  const { config } = await readFacts(job);
  await setOwnConfig(job, config, site, [["core.excludesFile", file]]);
  await appendFile(file, ((await readText(userGitFile(job, config, "core.excludesfile", "ignore"))) ?? "") + rules);
}
