import { isUtf8 } from "node:buffer";
import { lstat, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { formatBytes, isTreeleaseError, TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { allFinished, mapConcurrently } from "@treelease/system";
import { joinNames, pathIn } from "../names.js";
import { extendGit, runGit } from "../runner.js";
import { withObjectsOf } from "../verbs/copy-objects.js";
import type { WorkTree } from "../work-tree.js";
import { DISK_CONCURRENCY, withScratch } from "./disk.js";
import { findIgnored } from "./files/disposable.js";
import { type Repository, withRepository } from "./guard/repository.js";
import { listRevisions } from "./history/refs.js";
import { diffRaw } from "./objects.js";
import { REMOVED, type Scan, scanTree } from "./scan.js";
import { listLooseFiles, withoutGitInternals } from "./summary.js";
import type { ChangeStatus, Changes, ChangesOptions } from "./types.js";

const DEFAULT_MAX_PATCH_BYTES = 64 * 2 ** 20;
const STATUSES: Record<string, ChangeStatus> = { A: "added", D: "deleted" };

/** All that a tree holds beyond its start, committed or not. Nothing is written to its repository. */
export function describeChanges(tree: WorkTree, options: ChangesOptions): Promise<Changes> {
  const { start, untouched = {} } = options;
  return withRepository(tree, options, async (repository) => {
    const { git } = repository;
    const scan = await scanTree(repository, { ...options, filesOnly: true });
    const head = scan.head.id ?? start;
    const [indexed, [commits = "0"], ignored] = await allFinished([
      diffRaw(git, "diff-index", ["--cached"], [start]),
      listRevisions(git, [head], [start], ["--count"]),
      findIgnored(git, scan.loose.untracked),
    ]);
    const statuses = new Map(indexed.map(({ path, status }) => [path, STATUSES[status] ?? "modified"]));
    for (const path of scan.loose.edited) statuses.set(path, statuses.get(path) ?? "modified");
    for (const path of scan.loose.deleted) statuses.set(path, "deleted");
    // A copied file is as likely to be a secret as an ignored one.
    const isSecret = (path: string): boolean => ignored.has(path) || Object.hasOwn(untouched, path);
    for (const path of scan.loose.untracked) {
      statuses.set(
        withoutGitInternals(path),
        isSecret(path) ? "ignored" : statuses.has(path) ? "modified" : "untracked",
      );
    }
    for (const [path, status] of submoduleStatuses(scan)) statuses.set(path, status);

    const paths = [...statuses].map(([path, status]) => ({ path, status })).sort((a, b) => (a.path < b.path ? -1 : 1));
    const changes = { start, head, commits: Number(commits), paths };
    if (!options.patch) return changes;
    const added = scan.loose.untracked.filter((path) => !isSecret(path) && !/(^|\/)\.git(\/|$)/i.test(path));
    return { ...changes, patch: await makePatch(repository, scan, head, added, options) };
  }).catch((error: unknown) => {
    throw toTreeleaseError(error);
  });
}

function submoduleStatuses({ submodules }: Scan): [string, ChangeStatus][] {
  return submodules.flatMap(({ path, scan, hasMoved }) => {
    if (path === undefined) return [];
    const untracked = new Set(scan.loose.untracked);
    const inner = [...listLooseFiles(scan)].map(([name, state]): [string, ChangeStatus] => [
      withoutGitInternals(`${path}/${name}`),
      state === "deleted" ? state : untracked.has(name) ? "untracked" : "modified",
    ]);
    return hasMoved ? [[path, "modified"], ...inner] : inner;
  });
}

/** Stages the files in a scratch index and object store, and compares those with the start. */
async function makePatch(repository: Repository, scan: Scan, head: string, added: string[], options: ChangesOptions) {
  const { start, maxPatchBytes = DEFAULT_MAX_PATCH_BYTES } = options;
  const tooLarge = new TreeleaseError(
    "resource_exhausted",
    `The patch would be larger than ${formatBytes(maxPatchBytes)}.`,
    {
      hint: "Ask for the paths alone, or export the work.",
      reason: "patch_too_large",
    },
  );
  const newFiles = await mapConcurrently(added, DISK_CONCURRENCY, (path) => lstat(pathIn(scan.dir, path)));
  if (newFiles.reduce((sum, { size }) => sum + size, 0) > maxPatchBytes) throw tooLarge;
  const conflicted = scan.staged.filter(({ stage }) => stage > 0).map(({ path }) => path);
  const staged = scan.staged.filter(({ stage }) => stage === 0);
  const removed = [...scan.loose.deleted, ...conflicted].map(
    (path) => `${REMOVED} ${"0".repeat(head.length)}\t${path}`,
  );
  const entries = [...staged.map(({ mode, id, path }) => `${mode} ${id}\t${path}`), ...removed];

  return withScratch(async (scratch) => {
    await mkdir(join(scratch, "objects"));
    const pins = { GIT_INDEX_FILE: join(scratch, "index"), GIT_OBJECT_DIRECTORY: join(scratch, "objects") };
    const git = withObjectsOf(extendGit(repository.git, { pins }), repository.commonDir);
    await runGit(git, { verb: "read-tree", operands: [head] });
    await runGit(git, { verb: "update-index", flags: ["-z", "--index-info"], input: joinNames(entries, "\0") });
    const input = joinNames([...scan.loose.edited, ...added], "\0");
    await runGit(git, { verb: "update-index", flags: ["--add", "--replace", "-z", "--stdin"], input });

    const diff = async (attributes: string): Promise<Buffer> => {
      const context = extendGit(git, {
        settings: [
          ["core.attributesFile", attributes],
          ["core.quotePath", "true"],
        ],
      });
      const flags = ["--cached", "--patch", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv"];
      const command = { verb: "diff-index", flags, operands: [start], paths: [], maxOutputBytes: maxPatchBytes };
      const { stdout } = await runGit(context, command).catch((error: unknown) => {
        throw isTreeleaseError(error) && error.reason === "output_limit" ? tooLarge : error;
      });
      return stdout;
    };
    const patch = await diff("/dev/null");
    if (isUtf8(patch)) return patch.toString();
    // Text in another encoding would not survive in a string, so it travels as binary.
    await writeFile(join(scratch, "attributes"), "* -diff\n");
    const binary = await diff(join(scratch, "attributes"));
    if (isUtf8(binary)) return binary.toString();
    throw new TreeleaseError("resource_unsupported", "A changed file is marked as text for diffs, but is not UTF-8.", {
      hint: "Ask for the paths alone, or export the work.",
    });
  });
}
