import { join } from "node:path";
import { isInside, mapConcurrently, unlessMissing } from "@treelease/system";
import { streamFields } from "../names.js";
import { mustKeep, readFolder } from "./disk.js";
import type { Index } from "./files/index-entries.js";
import type { LooseFiles } from "./files/loose-files.js";
import { gitDirOf } from "./guard/layout.js";
import { type Repository, withUntrustedRepository } from "./guard/repository.js";
import { GITLINK, lookUpObjects } from "./objects.js";
import { type Scan, type ScanRules, scanRepository } from "./scan.js";
import { holdsWork } from "./summary.js";

export interface Submodule {
  /** Relative to the work tree. Absent when only its git directory is left, as after `git submodule deinit`. */
  path: string | undefined;
  scan: Scan;
  /** Whether it stands at a commit that is neither the recorded one nor the one that it was handed out at. */
  hasMoved: boolean;
}

const MAX_DEPTH = 32;

/** The submodules that hold work, checked out or not. Each is opened as untrusted. */
export async function scanSubmodules(
  repository: Repository,
  index: Index,
  loose: LooseFiles,
  rules: ScanRules,
): Promise<Submodule[]> {
  const places = new Map<string, string | undefined>();
  for (const gitDir of await findModuleDirs(join(repository.gitDir, "modules"))) places.set(gitDir, undefined);
  for (const path of loose.submodules) {
    const dir = join(repository.dir, path);
    const gitDir = await gitDirOf(dir);
    if (
      !gitDir ||
      gitDir === repository.gitDir ||
      places.get(gitDir) ||
      !rules.bounds.some((it) => isInside(gitDir, it))
    ) {
      throw mustKeep(`${dir}/.git does not lead to a repository of its own within the workspace.`);
    }
    places.set(gitDir, path);
  }
  if (places.size === 0) return [];
  if (rules.depth >= MAX_DEPTH) throw mustKeep(`Submodules are nested more than ${MAX_DEPTH} deep.`);
  const starts = await listGitlinks(repository, rules.starts);

  const found = await mapConcurrently([...places], 4, async ([gitDir, path]): Promise<Submodule> => {
    const dir = path === undefined ? gitDir : join(repository.dir, path);
    const prefix = `${path}/`;
    const untouched = Object.entries(rules.untouched).filter(([name]) => name.startsWith(prefix));
    const own: ScanRules = {
      ...rules,
      starts,
      isSubmodule: true,
      survivor: undefined,
      base: undefined,
      published: undefined,
      depth: rules.depth + 1,
      untouched: Object.fromEntries(untouched.map(([name, value]) => [name.slice(prefix.length), value])),
      isListed: (name) => rules.isListed(prefix + name),
    };
    const place = { kind: "clone", dir, gitDir, commonDir: gitDir, hasFiles: path !== undefined } as const;
    const scan = await withUntrustedRepository(place, own, (submodule) => scanRepository(submodule, own));
    const { id = "" } = scan.head;
    const hasMoved = !rules.filesOnly && path !== undefined && id !== index.gitlinks.get(path) && !starts.includes(id);
    return { path, scan, hasMoved };
  });
  return found.filter(({ scan, hasMoved }) => hasMoved || holdsWork(scan));
}

/** A submodule's name may hold slashes, so its git directory can lie at any depth. */
async function findModuleDirs(folder: string): Promise<string[]> {
  const entries = (await unlessMissing(readFolder(folder))) ?? [];
  if (entries.some(({ name, kind }) => name === "HEAD" && kind !== "folder")) return [folder];
  const found: string[] = [];
  for (const { name, kind } of entries)
    if (kind === "folder") found.push(...(await findModuleDirs(join(folder, name))));
  return found;
}

/** The submodule commits that were recorded at the start. Those recorded since may exist only here. */
async function listGitlinks({ git }: Repository, starts: readonly string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const start of await lookUpObjects(git, starts)) {
    if (!start) continue;
    await streamFields(git, { verb: "ls-tree", flags: ["-r", "-d", "-z"], operands: [start.id] }, (line) => {
      if (line.startsWith(GITLINK)) ids.add(line.split(/\s/)[2] ?? "");
    });
  }
  return [...ids];
}
