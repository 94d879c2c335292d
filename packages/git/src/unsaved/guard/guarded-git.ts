import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { allFinished, unlessMissing } from "@treelease/system";
import { extendGit, type GitContext, GitError, type GitSetting } from "../../runner.js";
import type { WorkTree } from "../../work-tree.js";
import { mustKeep } from "../disk.js";
import type { GuardOptions } from "../types.js";
import { assertCommonDir, assertRecordedLayout, assertSelfContained } from "./layout.js";
import { filtersRunFrom, isLfsSetting, listSettings, onlyFilters, operatorGit, pinnedGit } from "./settings.js";

const MAX_CONFIG_FILES = 64;
const STEERS_LFS = /^lfs\.(extension\.|customtransfer\.|storage$|.*standalonetransferagent$)/s;
const NAMES_A_FILE = /^(core\.(excludesfile|attributesfile)|mailmap\.file|diff\.orderfile)$/;

/**
 * Git pinned to a recorded tree, with no transport and no optional lock. In a clone, nothing that its config
 * names can run, as the config stands now: use the context at once, and while the agent is stopped.
 */
export async function guardedGit(tree: WorkTree, options: GuardOptions = {}): Promise<GitContext> {
  await assertRecordedLayout(tree);
  const git = pinnedGit(tree, options);
  const operator = operatorGit(options);
  const isClone = tree.kind === "clone";
  if (isClone) {
    await assertSelfContained(tree.gitDir);
    await assertCommonDir(tree.gitDir, tree.gitDir);
  }
  const ownFiles = isClone ? ["config", "config.worktree"].map((name) => join(tree.gitDir, name)) : [];
  const [shared, own, modules] = await allFinished([
    listSettings(isClone ? operator : git),
    readConfigFiles(operator, ownFiles),
    // One that git cannot parse, as in a conflict, leads git into no submodule either.
    readConfigFiles(operator, [join(tree.dir, ".gitmodules")]).catch((error: unknown) => {
      if (error instanceof GitError) return [];
      throw error;
    }),
  ]);
  // Status would start a second git in each submodule, under that submodule's config.
  const skipSubmodules: GitSetting[] = [...modules, ...shared, ...own]
    .filter(([key]) => /^submodule\..*\.(path|ignore)$/s.test(key))
    .map(([key]) => [key.replace(/\w+$/, "ignore"), "all"]);
  skipSubmodules.push(["diff.ignoreSubmodules", "all"]);
  if (!isClone) {
    const hooks = shared.filter(([key]) => key.startsWith("hook."));
    return extendGit(git, { settings: [...onlyFilters(hooks, []), ...skipSubmodules] });
  }
  // git-lfs reads the repository's config itself, and runs what it finds there.
  const isLfsSafe = !own.some(([key]) => STEERS_LFS.test(key));
  const trusted = [...shared, ...(options.trustedSettings ?? [])];
  const others = trusted.filter((setting) => !isLfsSetting(setting));
  const allowed = [...filtersRunFrom("/", others), ...(isLfsSafe ? trusted.filter(isLfsSetting) : [])];
  const files = own.filter(([key]) => NAMES_A_FILE.test(key)).map(([key]): GitSetting => [key, "/dev/null"]);
  return extendGit(git, { settings: [...onlyFilters([...shared, ...own], allowed), ...files, ...skipSubmodules] });
}

/** The settings of some files and of all that they could include. Git itself would wait for ever on a FIFO. */
async function readConfigFiles(operator: GitContext, files: string[]): Promise<GitSetting[]> {
  const lists: GitSetting[][] = [];
  for (const file of files) {
    if (files.length > MAX_CONFIG_FILES) throw mustKeep(`${files[0]} includes more than ${MAX_CONFIG_FILES} files.`);
    const stats = await unlessMissing(stat(file));
    if (!stats) continue;
    if (!stats.isFile()) throw mustKeep(`The config file ${file} is not a plain file.`);
    const settings = await listSettings(operator, file);
    lists.push(settings);
    for (const [key, value] of settings) {
      if (!/^include(if\..*)?\.path$/s.test(key)) continue;
      const path = value.replace(/^~(?=\/)/, () => operator.env?.HOME ?? homedir());
      // These mean one file to git and another to us.
      if (/^(~|%\(|:\(|\/(proc|dev)\/)|\ufffd/.test(path))
        throw mustKeep(`${file} includes a path that cannot be checked.`);
      files.push(isAbsolute(path) ? path : `${dirname(file)}/${path}`);
    }
  }
  return lists.flat();
}
