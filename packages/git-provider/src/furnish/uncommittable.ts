import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import {
  filterIgnored,
  filterTracked,
  findIgnored,
  foldersAbove,
  type GitContext,
  guardedGit,
  markSkipWorktree,
} from "@treelease/git";
import { allFinished, pathExists } from "@treelease/system";
import { readFacts, readText, userGitFile } from "../checkout/facts.js";
import { type Job, markedGit } from "../job.js";
import { type Site, workTreeOf } from "../site/site.js";
import { setOwnConfig } from "../site/worktree.js";

interface Destination {
  path: string;
  /** If not, the file that is there may be a tracked one. */
  isOurs: boolean;
}

/** Makes sure that `git add -A` would pass over these paths, and returns those for which that holds. */
export async function keepOutOfCommits(job: Job, site: Site, copies: readonly Destination[]): Promise<Set<string>> {
  if (copies.length === 0) return new Set();
  // A worktree is asked as its owner would ask it, with the user's own ignore rules.
  const git = site.kind === "clone" ? await guardedGit(workTreeOf(site), job) : markedGit(job, site.id, site.dir);
  const submodules = await findSubmodules(git, site, copies);
  const [inTree, inSubmodules] = await allFinished([
    keepOutOfTree(
      job,
      site,
      git,
      copies.map(({ path }) => path).filter((path) => !submodules.has(path)),
    ),
    findIgnored(git, [...submodules.keys()]),
  ]);
  // A submodule's git directory is not ours to configure, so only a rule of its own will do.
  for (const { path, isOurs } of copies.filter(({ path }) => submodules.has(path))) {
    if (isOurs && inSubmodules.get(path)?.source.startsWith(`${submodules.get(path)}/`)) inTree.add(path);
    else job.log(`Not copying ${path}: the submodule ${submodules.get(path)} does not ignore it.\n`);
  }
  return inTree;
}

/** For each path that lies in a submodule, the innermost one. */
async function findSubmodules(git: GitContext, { dir }: Site, copies: readonly Destination[]) {
  const submodules = new Map<string, string>();
  const folders = [...new Set(copies.flatMap(({ path }) => foldersAbove(path)))];
  if (folders.length === 0 || !(await pathExists(join(dir, ".gitmodules")))) return submodules;
  const roots = await filterTracked(git, folders);
  for (const folder of folders) if (await pathExists(join(dir, folder, ".git"))) roots.add(folder);
  for (const { path } of copies) {
    const root = foldersAbove(path).findLast((folder) => roots.has(folder));
    if (root !== undefined) submodules.set(path, root);
  }
  return submodules;
}

async function keepOutOfTree(job: Job, site: Site, git: GitContext, paths: string[]): Promise<Set<string>> {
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
