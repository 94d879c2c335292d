import { mapConcurrently, unlessMissing } from "@treelease/system";
import { childOf, joinNames, pathIn, readRows } from "../../names.js";
import type { GitContext } from "../../runner.js";
import { DISK_CONCURRENCY, type Entry, readFolder, withPlainFile } from "../disk.js";

/** Names that people also give to folders of their own. */
const PLAIN_WORDS = ["dist/", "build/", "target/", "coverage/", ".cache/"];
const NAMES_A_PLAIN_WORD = /(^|\/)\*?(dist|build|target|coverage|\.cache)\*?(\/\*{0,2})*$/i;

/** What tools make again by themselves. A path on this list is disposable only if it is ignored too. */
export const DEFAULT_DISPOSABLE: readonly string[] = Object.freeze(
  [
    ...PLAIN_WORDS,
    "node_modules bower_components/ .pnpm-store/ .pnp.* **/.yarn/cache/ **/.yarn/unplugged/ **/.yarn/install-state.gz",
    ".next/ .nuxt/ .svelte-kit/ .astro/ .angular/ .turbo/ .parcel-cache/ .vite/ .docusaurus/ .sass-cache/ **/.nx/cache/",
    "**/.husky/_/ .eslintcache .stylelintcache *.tsbuildinfo next-env.d.ts",
    ".venv/ venv/ __pycache__/ *.pyc *.egg-info/ .eggs/ .tox/ .nox/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/",
    "_build/ .build/ .gradle/ .dart_tool/ .zig-cache/ zig-out/ .stack-work/ dist-newstyle/ elm-stuff/ *.o *.class",
    ".coverage .nyc_output/ htmlcov/ .DS_Store Thumbs.db",
  ].flatMap((line) => line.split(" ")),
);

/** How a path is on the list: for certain, only by a plain word such as `build`, or not at all. */
export type Listing = "certain" | "byWord" | undefined;

/** The rule that makes git ignore a path, and the file that it stands in. */
interface IgnoreRule {
  source: string;
  pattern: string;
}

const CACHE_TAG = "CACHEDIR.TAG";
const CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55";

/** Tells how a path is on a list. A folder's path ends in a slash. */
export function matcherOf(patterns: readonly string[]): (path: string) => Promise<Listing> {
  const load = async () => {
    const { default: ignore } = await import("ignore");
    const of = (list: readonly string[]) => ignore({ ignorecase: false, allowRelativePaths: true }).add(list);
    return { all: of(patterns), certain: of(patterns.filter((pattern) => !PLAIN_WORDS.includes(pattern))) };
  };
  let matchers: ReturnType<typeof load> | undefined;
  return async (path) => {
    // Most trees have nothing untracked, and never load it.
    matchers ??= load();
    const { all, certain } = await matchers;
    return all.ignores(path) ? (certain.ignores(path) ? "certain" : "byWord") : undefined;
  };
}

/**
 * A plain word counts only where the tree's own `.gitignore` names that folder. Otherwise `scratch/build/notes` would
 * go because `scratch` is ignored, and `build/.env`, beside tracked scripts, because `.env` is.
 */
export function isDisposable(listing: Listing, rule: IgnoreRule | undefined): boolean {
  if (!listing || !rule) return false;
  const folder = /^(?!\/)(.*\/)?\.gitignore$/s.exec(rule.source);
  const pattern = rule.pattern.replace(/\[(\w)\w\]/g, "$1");
  return listing === "certain" || (folder !== null && NAMES_A_PLAIN_WORD.test((folder[1] ?? "") + pattern));
}

/** The paths that git ignores, tracked or not, each with its rule. */
export async function findIgnored(git: GitContext, paths: readonly string[]): Promise<Map<string, IgnoreRule>> {
  if (paths.length === 0) return new Map();
  // The prefix keeps a leading colon from being read as pathspec magic.
  const input = joinNames(
    paths.map((path) => `./${path}`),
    "\0",
  );
  const flags = ["-z", "-v", "--no-index", "--stdin"];
  const rows = await readRows(git, { verb: "check-ignore", flags, input, exits: [0, 1] }, 4);
  return new Map(
    rows
      .filter(([, , pattern]) => !pattern?.startsWith("!"))
      .map(([source = "", , pattern = "", path = ""]) => [path.slice(2), { source, pattern }]),
  );
}

export async function isTaggedCache(root: string, folder: string, entries: readonly Entry[]): Promise<boolean> {
  if (!entries.some(({ name, kind }) => name === CACHE_TAG && kind === "file")) return false;
  return withPlainFile(pathIn(root, childOf(folder, CACHE_TAG)), async (file) => {
    const { buffer } = await file.read(Buffer.alloc(CACHE_SIGNATURE.length));
    return buffer.toString() === CACHE_SIGNATURE;
  });
}

/** The repositories at the top of a disposable folder: itself, a child, or one under `src` (pip) or `@scope` (npm). */
export async function repositoriesAtTop(root: string, folder: string): Promise<string[]> {
  const search = async (path: string, depth: number): Promise<string[]> => {
    const entries = (await unlessMissing(readFolder(root, path))) ?? [];
    if (isGitDir(entries) || entries.some(({ name }) => name === ".git")) return [path];
    if (depth > 1 || (depth === 1 && !/\/(src|@[^/]*)$/.test(path))) return [];
    const children = entries.filter(({ kind }) => kind === "folder").map(({ name }) => childOf(path, name));
    return (await mapConcurrently(children, DISK_CONCURRENCY, (child) => search(child, depth + 1))).flat();
  };
  return search(folder, 0);
}

export function isGitDir(entries: readonly Entry[]): boolean {
  return ["HEAD", "objects", "refs"].every((wanted) => entries.some(({ name }) => name === wanted));
}
