import { basename, dirname } from "node:path";
import { foldersAbove } from "../../names.js";
import type { GitSetting } from "../../runner.js";
import { formatConfig } from "../../verbs/config.js";
import { readSmallFile } from "../disk.js";
import { listSettings, operatorGit } from "../guard/settings.js";
import type { CallOptions } from "../types.js";
import { GIT, type Manifest } from "./manifest.js";

/** For each saved path that must not come back as it was: its new content, or `null` to leave it out. */
export type Replacements = Map<string, string | null>;

const STEERS_GIT =
  /^(hooks(\/|$)|config(\.worktree)?$|commondir$|objects\/info\/|remotes\/|branches\/|rebase-\w+\/strategy)/;
const HARMLESS_SETTING =
  /^(core\.(repositoryformatversion|bare|filemode|logallrefupdates)|extensions\.(objectformat|refstorage)|remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|submodule\..*\.(url|active))$/;

/** Finds what git would run in a rescue that a sandbox could write: hooks, settings, and a rebase's `exec` lines. */
export async function defuse(filesDir: string, manifest: Manifest, options: CallOptions): Promise<Replacements> {
  const { entries, gitLinks } = manifest;
  const parents = (name: string): string[] =>
    entries.filter(({ path }) => basename(path) === name).map(({ path }) => dirname(path));
  const folders = new Set(entries.flatMap(({ path, kind }) => foldersAbove(kind === "folder" ? `${path}/` : path)));
  const withStore = new Set([...parents("objects"), ...parents("commondir")]);
  const gitDirs = new Set([
    GIT,
    ...[...folders].filter((folder) => basename(folder) === ".git"),
    ...parents("HEAD").filter((folder) => folders.has(`${folder}/objects`) || withStore.has(folder)),
    ...gitLinks.map(({ gitDir }) => gitDir),
  ]);

  const replacements: Replacements = new Map();
  for (const { path, kind } of entries) {
    const owners = foldersAbove(path).filter((folder) => gitDirs.has(folder));
    const names = owners.map((owner) => path.slice(owner.length + 1));
    // A `.git` file that leads into the rescue is written anew, and no other comes back.
    if (basename(path) === ".git" && kind !== "folder") replacements.set(path, null);
    else if (kind === "link" && owners.length > 0) replacements.set(path, null);
    else if (kind === "file" && names.includes("config")) {
      replacements.set(path, harmlessConfig(await listSettings(operatorGit(options), `${filesDir}/${path}`)));
    } else if (names.some((name) => STEERS_GIT.test(name))) replacements.set(path, null);
    else if (
      kind === "file" &&
      names.some((name) => /^(rebase-merge\/git-rebase-todo|sequencer\/(todo|opts))$/.test(name))
    ) {
      const text = (await readSmallFile(filesDir, path)) ?? "";
      replacements.set(path, path.endsWith("opts") ? null : text.replace(/^[ \t\r]*(x|exec)\s.*$/gm, "# $&"));
    }
  }
  return replacements;
}

function harmlessConfig(settings: readonly GitSetting[]): string {
  return formatConfig(settings.filter(([key, value]) => HARMLESS_SETTING.test(key) && !/::|\n|^-/.test(value)));
}
