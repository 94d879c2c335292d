import { createHash } from "node:crypto";
import { lstat, readlink } from "node:fs/promises";
import { join } from "node:path";
import { throwIfAborted } from "@treelease/resource-contract";
import { allFinished, mapConcurrently, mapInSlices, pathExists } from "@treelease/system";
import { joinNames, pathIn, readRows } from "../../names.js";
import { type GitContext, runGit } from "../../runner.js";
import { DISK_CONCURRENCY, withScratch } from "../disk.js";
import { fingerprintFile, sha256Of } from "../fingerprint.js";
import type { Repository } from "../guard/repository.js";
import { lastValue } from "../guard/settings.js";
import { readLfsPointers } from "../history/lfs.js";
import { readRefs } from "../history/refs.js";
import { hashFiles } from "../objects.js";
import type { Index, IndexEntry } from "./index-entries.js";

/**
 * The tracked files whose content could not be made again from the index. No clean filter has a say:
 * one that drops content, as for notebooks' output, would call an edited file unchanged.
 */
export async function findEdits(
  repository: Repository,
  index: Index,
  present: Uint8Array,
  statChanged: readonly string[],
): Promise<string[]> {
  // Git was told to pass over submodules, and so also over a file that took the place of one.
  const unseen = [...index.unwatched, ...index.gitlinks.keys()];
  const listPresent = (): string[] =>
    [...present.keys()].filter((at) => present[at]).map((at) => index.entryAt(at).path);
  const doubted = new Set([...statChanged, ...unseen, ...(await findDoubted(repository, listPresent))]);
  const found = await mapInSlices([...doubted], (path) => {
    const position = index.positionOf(path);
    return position !== undefined && present[position] ? [index.entryAt(position)] : [];
  });
  const entries = found.flat();
  const edited: string[] = [];
  const files: IndexEntry[] = [];
  await mapConcurrently(entries, DISK_CONCURRENCY, async (entry) => {
    const path = pathIn(repository.dir, entry.path);
    const stats = await lstat(path);
    const mode = stats.isSymbolicLink() ? "120000" : stats.mode & 0o100 ? "100755" : "100644";
    // With core.symlinks off, a link is checked out as a file that holds its target.
    const isSameMode = mode === entry.mode || (entry.mode === "120000" && mode === "100644");
    if (!isSameMode || entry.stage !== 0) edited.push(entry.path);
    else if (stats.isFile()) files.push(entry);
    else if (blobId(await readlink(path, "buffer"), entry.id) !== entry.id) edited.push(entry.path);
  });
  const ids = await hashFiles(repository.git, pathsOf(files));
  let differing = files.filter(({ id }, at) => id !== ids[at]);
  for (const explain of [matchBytes, matchLfsPointers, matchCheckout]) {
    if (differing.length === 0) break;
    // What cannot be explained, for want of a blob, a key or room, counts as edited.
    const matches = await explain(repository, differing).catch(() => []);
    throwIfAborted(repository.git.signal);
    differing = differing.filter((_, at) => !matches[at]);
  }
  return [...edited, ...pathsOf(differing)];
}

/** The files for which an up-to-date index entry proves nothing, given the settings that it was written under. */
async function findDoubted({ git, settings, commonDir }: Repository, listPresent: () => string[]) {
  const ignoresCtime = /^(false|no|off|0|)$/i.test(lastValue(settings, "core.trustctime") ?? "true");
  if (ignoresCtime || lastValue(settings, "core.checkstat") === "minimal") return listPresent();
  const cleaners = settings.filter(([key]) => /^filter\..*\.(clean|process)$/s.test(key));
  const isLfsGenuine = cleaners.every(([key, value]) => !key.startsWith("filter.lfs.") || /git.lfs/.test(value));
  const mayBeFiltered =
    !isLfsGenuine ||
    cleaners.some(([key]) => !key.startsWith("filter.lfs.")) ||
    (git.pins?.GIT_COMMON_DIR !== commonDir && settings.some(([key]) => key.startsWith("include"))) ||
    (await pathExists(join(commonDir, "info/attributes")));
  if (!mayBeFiltered) return [];
  const input = joinNames(listPresent(), "\0");
  const rows = await readRows(git, { verb: "check-attr", flags: ["-z", "--stdin"], operands: ["filter"], input }, 3);
  const harmless = ["unspecified", "unset", ...(isLfsGenuine ? ["lfs"] : [])];
  return rows.filter(([, , driver = ""]) => !harmless.includes(driver)).map(([path = ""]) => path);
}

/** Adding a file changes it if it was committed against its line-ending attributes, or if `git replace` swaps its blob. */
async function matchBytes({ git }: Repository, entries: IndexEntry[]): Promise<boolean[]> {
  const [ids, replacements] = await allFinished([
    hashFiles(git, pathsOf(entries), ["--no-filters"]),
    readRefs(git, ["refs/replace/"]),
  ]);
  return entries.map(({ id }, at) => id === ids[at] || replacements.get(`refs/replace/${id}`) === ids[at]);
}

/** A pointer names its content's hash, so git-lfs, which would write to its store, need not run. */
async function matchLfsPointers({ git, dir }: Repository, entries: IndexEntry[]): Promise<boolean[]> {
  const ids = entries.map(({ id }) => id);
  const pointers = await readLfsPointers(git, ids);
  return mapConcurrently(
    entries,
    DISK_CONCURRENCY,
    async ({ path, id }) => pointers.has(id) && pointers.get(id) === (await sha256Of(pathIn(dir, path))),
  );
}

async function matchCheckout({ checkoutGit, dir }: Repository, entries: IndexEntry[]): Promise<boolean[]> {
  if (!checkoutGit) return [];
  return withScratch(async (scratch) => {
    const paths = pathsOf(entries);
    await checkOutInto(checkoutGit, paths, scratch);
    return mapConcurrently(paths, DISK_CONCURRENCY, async (path) => {
      const [found, wanted] = await Promise.all([dir, scratch].map((root) => fingerprintFile(`${root}/${path}`)));
      return found === wanted;
    });
  });
}

async function checkOutInto(git: GitContext, paths: string[], dir: string): Promise<void> {
  const flags = ["-z", "--ignore-skip-worktree-bits", `--prefix=${dir}/`, "--stdin"];
  await runGit(git, { verb: "checkout-index", flags, input: joinNames(paths, "\0"), timeoutMs: 300_000 });
}

function blobId(content: Buffer, like: string): string {
  const hash = createHash(like.length === 64 ? "sha256" : "sha1");
  return hash.update(`blob ${content.length}\0`).update(content).digest("hex");
}

function pathsOf(entries: readonly IndexEntry[]): string[] {
  return entries.map(({ path }) => path);
}
