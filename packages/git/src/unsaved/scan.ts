import { join } from "node:path";
import { allFinished, mountsInside, pathExists } from "@treelease/system";
import type { GitContext } from "../runner.js";
import { mustKeep } from "./disk.js";
import { DEFAULT_DISPOSABLE, matcherOf } from "./files/disposable.js";
import { type IndexEntry, readIndex } from "./files/index-entries.js";
import { findLooseFiles, type LooseFileRules, type LooseFiles, noLooseFiles } from "./files/loose-files.js";
import type { Repository } from "./guard/repository.js";
import { withReplacements } from "./guard/settings.js";
import { type CommitRules, findUnsavedCommits, idsOf, type UnsavedCommits } from "./history/commits.js";
import { findUnpushedLfs, lfsMissingFrom } from "./history/lfs.js";
import { findOperations, type Operations } from "./history/operations.js";
import { type Head, idsUnder, readHead } from "./history/refs.js";
import { findTips } from "./history/tips.js";
import { diffRaw, GITLINK, hashFiles, isObjectId, lookUpObjects } from "./objects.js";
import { type Submodule, scanSubmodules } from "./submodules.js";
import type { GuardOptions, InspectOptions } from "./types.js";

/** All that one repository holds and that would go with it. Inspecting sums it up; saving copies it. */
export interface Scan {
  dir: string;
  gitDir: string;
  head: Head;
  loose: LooseFiles;
  /** How the index differs from HEAD, with each side of a conflict. Mode `000000` is a removal. */
  staged: IndexEntry[];
  /** The paths among them that are in the work tree, as a file or a link. */
  stagedOnDisk: ReadonlySet<string>;
  commits: UnsavedCommits;
  operations: Operations;
  /** Unpushed LFS objects, relative to the git directory, and those of them that exist nowhere else. */
  lfs: { unpushed: string[]; unsaved: string[] };
  /** Those that hold work. */
  submodules: Submodule[];
  /** Other worktrees that need this repository. */
  dependents: string[];
}

export interface ScanRules extends LooseFileRules, CommitRules, GuardOptions {
  /** The folders within which a submodule's git directory must lie. */
  bounds: readonly string[];
  /** Whether submodules may use alternates, as they can where no sandbox is being kept out. */
  mayBorrow: boolean;
  /** Skips commits, for a caller that asks only about files. */
  filesOnly?: boolean | undefined;
  depth: number;
}

export const REMOVED = "000000";

export async function scanTree(
  repository: Repository,
  options: Partial<InspectOptions> & Pick<ScanRules, "filesOnly">,
): Promise<Scan> {
  const { dir, gitDir, kind, git } = repository;
  const { start, disposable = DEFAULT_DISPOSABLE, untouched = {} } = options;
  const mountPoint = (await mountsInside(dir)).find((path) => path !== dir);
  if (mountPoint !== undefined) throw mustKeep(`Something is mounted at ${mountPoint}.`, "Unmount it.");
  const starts = isObjectId(start)
    ? [start]
    : (await lookUpObjects(git, start ? [start] : [])).flatMap((it) => it?.id ?? []);
  return scanRepository(repository, {
    ...options,
    starts,
    untouched,
    isListed: matcherOf(disposable),
    isSubmodule: false,
    bounds: [dir, gitDir],
    mayBorrow: kind === "worktree",
    depth: 0,
  });
}

export async function scanRepository(repository: Repository, rules: ScanRules): Promise<Scan> {
  const { dir, gitDir, git, hasFiles } = repository;
  const pendingIndex = readIndex(git);
  const pendingHead = readHead(repository);
  const [read, head, loose, changes, history] = await allFinished([
    pendingIndex,
    pendingHead,
    hasFiles ? findLooseFiles(repository, pendingIndex, rules) : noLooseFiles(),
    pendingHead.then(({ id }) => findStaged(repository, id ?? (rules.isSubmodule ? undefined : rules.starts[0]))),
    pendingHead.then((found) => scanHistory(repository, found, rules)),
  ]);
  using index = read;
  // Git empties the index of a submodule that it removes. With no files either, nothing was staged for removal.
  const staged = !hasFiles && index.size === 0 ? [] : [...changes, ...index.conflicts];
  const blobs = staged.filter(({ mode }) => mode !== REMOVED && mode !== GITLINK).map(({ id }) => id);
  const [unpushed, submodules] = await allFinished([
    findUnpushedLfs(repository, { tips: idsOf(history.commits.tips), pushed: history.pushed, staged: blobs }),
    scanSubmodules(repository, index, loose, rules),
  ]);
  const lfs = { unpushed, unsaved: await lfsMissingFrom(rules.survivor, unpushed) };
  const { commits, operations, dependents } = history;
  const onDisk = staged.map(({ path }) => path).filter((path) => loose.present[index.positionOf(path) ?? -1] === 1);
  return {
    dir,
    gitDir,
    head,
    loose,
    staged,
    stagedOnDisk: new Set(onDisk),
    commits,
    operations,
    lfs,
    submodules,
    dependents,
  };
}

async function findStaged({ git, gitDir, hasFiles }: Repository, head: string | undefined): Promise<IndexEntry[]> {
  if (!hasFiles && !(await pathExists(join(gitDir, "index")))) return [];
  const against = head ? [head] : await hashFiles(git, ["/dev/null"], ["-t", "tree"]);
  const diff = (context: GitContext) =>
    diffRaw(context, "diff-index", ["--cached", "--ita-invisible-in-index"], against);
  const changes = await diff(git);
  if (changes.length === 0 || (await diff(withReplacements(git)).catch(() => changes)).length === 0) return [];
  return changes.filter(({ status }) => status !== "U").map(({ path, mode, id }) => ({ path, mode, id, stage: 0 }));
}

async function scanHistory(repository: Repository, head: Head, rules: ScanRules) {
  if (rules.filesOnly) {
    const operations: Operations = { names: [], files: [], tips: [] };
    return { commits: { ids: [], tips: [] }, operations, pushed: [], dependents: [] };
  }
  const [found, operations] = await allFinished([findTips(repository, head, rules.starts), findOperations(repository)]);
  const tips = [...new Map([...found.tips, ...operations.tips].map((tip) => [tip.name, tip])).values()];
  const commits = await findUnsavedCommits(repository, head, { ...found, tips }, rules);
  const pushed = [...rules.starts, ...idsUnder(found.refs, "refs/remotes/")];
  return { commits, operations, pushed, dependents: found.dependents };
}
