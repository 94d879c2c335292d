import { mapConcurrently, pathExists, unlessMissing } from "@treelease/system";
import { extendGit, type GitContext } from "../../runner.js";
import { DISK_CONCURRENCY, type Entry, readFolder, withPlainFile } from "../disk.js";
import { childOf, joinNames, pathIn, readRows } from "../names.js";

/** What tools make again by themselves. A path on this list is disposable only if a `.gitignore` ignores it too. */
export const DEFAULT_DISPOSABLE: readonly string[] = Object.freeze(
  [
    "node_modules bower_components/ .pnpm-store/ .pnp.* **/.yarn/cache/ **/.yarn/unplugged/ **/.yarn/install-state.gz",
    ".next/ .nuxt/ .svelte-kit/ .astro/ .angular/ .turbo/ .parcel-cache/ .vite/ .eslintcache *.tsbuildinfo",
    ".venv/ venv/ __pycache__/ *.pyc *.egg-info/ .tox/ .nox/ .pytest_cache/ .mypy_cache/ .ruff_cache/",
    "dist/ build/ target/ _build/ .build/ .gradle/ .dart_tool/ .zig-cache/ zig-out/ *.o *.class",
    "coverage/ .coverage .nyc_output/ htmlcov/ .cache/ .DS_Store",
  ].flatMap((line) => line.split(" ")),
);

const CACHE_TAG = "CACHEDIR.TAG";
const CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55";

/** Tells whether a path is on a list. A folder's path ends in a slash. */
export function matcherOf(patterns: readonly string[]): (path: string) => Promise<boolean> {
  let matcher: Promise<{ ignores(path: string): boolean }> | undefined;
  return async (path) => {
    // Most trees have nothing untracked, and never load it.
    matcher ??= import("ignore").then(({ default: ignore }) =>
      ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns),
    );
    return (await matcher).ignores(path);
  };
}

/** The paths that git ignores: by any rule, or by the tree's own `.gitignore` files, which no setting changes. */
export async function findIgnored(git: GitContext, paths: readonly string[], by: "any" | "tree"): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const context = by === "any" ? git : extendGit(git, { settings: [["core.excludesFile", "/dev/null"]] });
  // The prefix keeps a leading colon from being read as pathspec magic.
  const prefixed = paths.map((path) => `./${path}`);
  const flags = ["-z", "-v", "--no-index", "--stdin"];
  const rows = await readRows(
    context,
    { verb: "check-ignore", flags, input: joinNames(prefixed, "\0"), exits: [0, 1] },
    4,
  );
  return new Set(
    rows
      .filter(([source, , pattern]) => !pattern?.startsWith("!") && (by === "any" || source?.endsWith(".gitignore")))
      .map(([, , , path = ""]) => path.slice(2)),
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
  if (await pathExists(pathIn(root, `${folder}/.git`))) return [folder];
  const foldersIn = async (parent: string): Promise<string[]> =>
    ((await unlessMissing(readFolder(root, parent))) ?? [])
      .filter(({ kind }) => kind === "folder")
      .map(({ name }) => childOf(parent, name));
  const search = async (parent: string, depth: number): Promise<string[]> => {
    const found = await mapConcurrently(await foldersIn(parent), DISK_CONCURRENCY, async (child) => {
      if (await pathExists(pathIn(root, `${child}/.git`))) return [child];
      return depth === 0 && /\/(src|@[^/]*)$/.test(child) ? search(child, 1) : [];
    });
    return found.flat();
  };
  return search(folder, 0);
}
