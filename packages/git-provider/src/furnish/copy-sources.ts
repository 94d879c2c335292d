import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { filterIgnored, listUntracked } from "@treelease/git";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import { isInside, mapConcurrently } from "@treelease/system";
import type { Job } from "../job.js";
import { readUserText } from "./user-text.js";

export interface CopySource {
  /** Relative to the checkout. */
  path: string;
  mode: number;
}

const MAX_FILES = 10_000;
const MAX_BYTES = 2 ** 30;
const MAX_DEPTH = 64;

/** The checkout's files that `copy` names, and the ignored ones that `.worktreeinclude` names. */
export async function findCopySources(job: Job): Promise<CopySource[]> {
  const { checkout, config } = job;
  const includeFile = join(checkout.dir, ".worktreeinclude");
  // A repository's own file does not get to choose which secrets a sandbox sees.
  const includes = (config.worktreeInclude ?? !job.sandboxed) ? await readUserText(includeFile) : "";
  if (config.copy.length === 0 && !includes) return [];

  const named: string[] = [];
  const inFolders: string[] = [];
  const patterns: string[] = [];
  for (const entry of config.copy) {
    const stats = await stat(join(checkout.dir, entry)).catch(() => undefined);
    if (stats?.isDirectory()) inFolders.push(...(await walk(job, entry, () => true, true)));
    else if (stats) named.push(entry);
    else if (/[*?[]|^!/.test(entry)) patterns.push(entry);
    else job.log(`Not copying ${entry}: the checkout has no such file.\n`);
  }
  if (patterns.length === 0 && !includes) return measure(job, [...named, ...inFolders]);

  const { default: ignore } = await import("ignore");
  const matcherOf = (rules: string | string[]) => ignore({ ignorecase: false, allowRelativePaths: true }).add(rules);
  const [byCopy, byInclude] = [matcherOf(patterns), matcherOf(includes)];
  // Git cannot take a file back out of a folder that is matched whole, but a person who names a secret means just that.
  const leftOut = matcherOf(patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)));
  const isWanted = (path: string): boolean => byCopy.ignores(path) || byInclude.ignores(path);
  const matched: string[] = [];
  for (const entry of await listUntracked(job.git)) {
    if (entry.endsWith("/")) matched.push(...(await walk(job, entry.slice(0, -1), isWanted, isWanted(entry))));
    else if (isWanted(entry)) matched.push(entry);
  }
  const ignored = await filterIgnored(
    job.git,
    matched.filter((path) => !byCopy.ignores(path)),
  );
  const found = [...inFolders, ...matched.filter((path) => byCopy.ignores(path) || ignored.has(path))];
  return measure(job, [...named, ...found.filter((path) => !leftOut.ignores(path))]);
}

async function walk(
  job: Job,
  folder: string,
  isWanted: (path: string) => boolean,
  isNamed: boolean,
  found: string[] = [],
): Promise<string[]> {
  // A state directory within the checkout holds other owners' rescued files.
  if (isInside(join(job.checkout.dir, folder), job.services.stateDir)) return found;
  const entries =
    basename(folder) === "node_modules"
      ? undefined
      : await readdir(join(job.checkout.dir, folder), { withFileTypes: true }).catch(() => []);
  // Installed packages hold the absolute path that they were installed at, so a copy would run the checkout's code.
  if (!entries || entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta" || name === ".git")) {
    if (isNamed)
      job.log(
        `Not copying ${folder}: installed packages and repositories do not survive a copy. Make them in setup.\n`,
      );
    return found;
  }
  if (!isNamed && entries.some(({ name }) => name === "CACHEDIR.TAG")) return found;
  for (const entry of entries) {
    const path = `${folder}/${entry.name}`;
    if (!entry.isDirectory()) {
      if (isWanted(path) && found.push(path) > MAX_FILES) throw tooMuch(`more than ${MAX_FILES} files`);
    } else if (path.split("/").length > MAX_DEPTH) {
      if (isWanted(`${path}/`)) throw tooMuch(`folders nested deeper than ${MAX_DEPTH}`);
    } else await walk(job, path, isWanted, isWanted(`${path}/`), found);
  }
  return found;
}

/** A link to a file is copied as that file, so that no workspace can write through it. */
async function measure({ checkout, log }: Job, paths: string[]): Promise<CopySource[]> {
  const unique = [...new Set(paths)];
  if (unique.length > MAX_FILES) throw tooMuch(`more than ${MAX_FILES} files`);
  let bytes = 0;
  const sources = await mapConcurrently(unique, 16, async (path) => {
    const stats = await stat(join(checkout.dir, path)).catch(() => undefined);
    if (!stats?.isFile()) log(`Not copying ${path}: it is not a file.\n`);
    bytes += stats?.size ?? 0;
    return stats?.isFile() ? [{ path, mode: stats.mode & 0o777 }] : [];
  });
  if (bytes > MAX_BYTES) throw tooMuch(`more than ${formatBytes(MAX_BYTES)}`);
  return sources.flat();
}

function tooMuch(what: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `copy and .worktreeinclude name ${what}.`, {
    hint: "Narrow the patterns, and make large folders in setup.",
  });
}
