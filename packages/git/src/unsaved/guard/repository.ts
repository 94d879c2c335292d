import { mkdir, readdir, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { allFinished, pathExists } from "@treelease/system";
import { encodeName } from "../../names.js";
import { extendGit, type GitContext, type GitSetting } from "../../runner.js";
import { formatConfig } from "../../verbs/config.js";
import type { WorkTree } from "../../work-tree.js";
import { mustKeep, readSmallFile, withScratch } from "../disk.js";
import type { GuardOptions, UnpushedOptions } from "../types.js";
import { assertCommonDir, assertRecordedLayout, assertSelfContained } from "./layout.js";
import {
  disarm,
  filtersRunFrom,
  isLfsSetting,
  lastValue,
  listSettings,
  onlyFilters,
  operatorGit,
  pinnedGit,
} from "./settings.js";

/** A repository, opened for reading only. */
export interface Repository extends WorkTree {
  /** False when only the git directory is left. */
  hasFiles: boolean;
  isReftable: boolean;
  /** Runs no filter and no other program. */
  git: GitContext;
  /** Writes files as a checkout would, through trusted filters. Absent when it would add nothing to `git`. */
  checkoutGit: GitContext | undefined;
  /** What its own git commands ran under. To be read, never applied. */
  settings: readonly GitSetting[];
  /** The path that another repository can safely fetch from. */
  source: string;
}

type OpenOptions = GuardOptions & Pick<UnpushedOptions, "survivor">;
type Place = WorkTree & { hasFiles: boolean };

const SHOWN_IN_VIEW = ["objects", "refs", "packed-refs", "reftable", "logs", "shallow", "index", "info"];
const AS_STORED: GitSetting[] = [
  ["core.autocrlf", "false"],
  ["core.ignoreCase", "false"],
  ["core.splitIndex", "false"],
  ["core.sparseCheckout", "false"],
];
const FORGET_REPOSITORY = "unset GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_CONFIG_COUNT; ";

/** Opens a recorded tree, or what is left of one whose directory is gone. */
export async function withRepository<T>(
  tree: WorkTree,
  options: OpenOptions,
  use: (repository: Repository) => Promise<T>,
): Promise<T> {
  const hasFiles = await pathExists(tree.dir);
  if (hasFiles) await assertRecordedLayout(tree);
  if (tree.kind === "clone") return withUntrustedRepository({ ...tree, hasFiles }, options, use);
  if (!hasFiles) await assertCommonDir(tree.gitDir, tree.commonDir);
  const git = pinnedGit({ ...tree, dir: hasFiles ? tree.dir : tree.gitDir }, options);
  const settings = await listSettings(git);
  const filters = settings.filter((setting) => setting[0].startsWith("filter.") && !isLfsSetting(setting));
  return use(describe({ ...tree, hasFiles }, git, settings, settings, filters, tree.commonDir));
}

/**
 * Shows git an untrusted repository through a view: a git directory of ours that links to its objects, refs and
 * index. Git never reads its config, hooks or `commondir`, so an agent that is still running has no race to win.
 */
export async function withUntrustedRepository<T>(
  place: Place,
  options: OpenOptions & { mayBorrow?: boolean },
  use: (repository: Repository) => Promise<T>,
): Promise<T> {
  const { gitDir } = place;
  const operator = operatorGit(options);
  await assertSelfContained(gitDir, options);
  const [shared, own, head, names] = await allFinished([
    listSettings(operator),
    listSettings(operator, join(gitDir, "config")),
    readSmallFile(gitDir, "HEAD"),
    readdir(gitDir),
  ]);
  if (head === undefined) throw mustKeep(`${gitDir} has no HEAD.`);
  return withScratch(async (scratch) => {
    const view = join(scratch, "view");
    await mkdir(view);
    const shown = [...SHOWN_IN_VIEW, ...names.filter((name) => name.startsWith("sharedindex."))];
    await allFinished([
      writeFile(join(view, "HEAD"), encodeName(head)),
      writeFile(join(view, "config"), storageConfig(own)),
      ...shown.map((name) => symlink(join(gitDir, name), join(view, name))),
    ]);
    const pinned = pinnedGit({ dir: place.hasFiles ? place.dir : scratch, gitDir: view, commonDir: view }, options);
    const git = extendGit(pinned, { settings: [["core.commitGraph", "false"]] });
    const trusted = [...shared, ...(options.trustedSettings ?? [])];
    const { survivor = "/" } = options;
    const home = basename(survivor) === ".git" ? dirname(survivor) : survivor;
    const others = trusted.filter((setting) => !isLfsSetting(setting));
    const filters = filtersRunFrom(home, others, FORGET_REPOSITORY);
    return use(describe(place, git, shared, [...trusted, ...own], filters, view));
  });
}

/** The config that tells git how a repository is stored, and nothing more. */
export function storageConfig(settings: readonly GitSetting[]): string {
  const isSha256 = lastValue(settings, "extensions.objectformat") === "sha256";
  return formatConfig([
    ["core.repositoryformatversion", "1"],
    ["extensions.objectformat", isSha256 ? "sha256" : "sha1"],
    ...(usesReftable(settings) ? [["extensions.refstorage", "reftable"] as const] : []),
  ]);
}

function usesReftable(settings: readonly GitSetting[]): boolean {
  return lastValue(settings, "extensions.refstorage") === "reftable";
}

function describe(
  place: Place,
  git: GitContext,
  seenByGit: readonly GitSetting[],
  settings: readonly GitSetting[],
  filters: readonly GitSetting[],
  source: string,
): Repository {
  const lineEnds = settings.filter(([key]) => /^core\.(autocrlf|eol)$/i.test(key));
  const forCheckout = [...AS_STORED, ...onlyFilters(seenByGit, filters), ...lineEnds];
  return {
    ...place,
    isReftable: usesReftable(settings),
    git: extendGit(git, { settings: [...AS_STORED, ...disarm(seenByGit)] }),
    checkoutGit: filters.length + lineEnds.length > 0 ? extendGit(git, { settings: forCheckout }) : undefined,
    settings,
    source,
  };
}
