import { foldersAbove, streamFields } from "../../names.js";
import type { GitContext } from "../../runner.js";
import { GITLINK } from "../objects.js";

export interface IndexEntry {
  path: string;
  mode: string;
  id: string;
  /** 0, or 1 to 3 for the sides of a conflict. */
  stage: number;
}

export interface Index {
  /** For each path, its line of `ls-files -v --stage`. Few are ever needed, so `entryAt` parses on demand. */
  lines: Map<string, string>;
  /** The folders that hold tracked paths. */
  folders: Set<string>;
  /** Each submodule's commit. */
  gitlinks: Map<string, string>;
  /** The paths that git was told not to look at: assumed unchanged, or outside a sparse checkout. */
  unwatched: string[];
  conflicts: IndexEntry[];
}

export async function readIndex(git: GitContext): Promise<Index> {
  const index: Index = { lines: new Map(), folders: new Set(), gitlinks: new Map(), unwatched: [], conflicts: [] };
  let lastFolder = "";
  await streamFields(git, { verb: "ls-files", flags: ["-z", "-v", "--stage"] }, (line) => {
    const tab = line.indexOf("\t");
    const path = line.slice(tab + 1);
    index.lines.set(path, line);
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (folder !== lastFolder) for (const above of foldersAbove(path)) index.folders.add(above);
    lastFolder = folder;
    if (line.startsWith(GITLINK, 2)) index.gitlinks.set(path, parseLine(line).id);
    if (line[tab - 1] !== "0") index.conflicts.push(parseLine(line));
    else if (line[0] !== "H") index.unwatched.push(path);
  });
  return index;
}

export function entryAt(index: Index, path: string): IndexEntry | undefined {
  const line = index.lines.get(path);
  return line === undefined ? undefined : parseLine(line);
}

/** Whether a path is marked skip-worktree, so that its absence is no deletion. */
export function isSparse(index: Index, path: string): boolean {
  return /^s/i.test(index.lines.get(path) ?? "");
}

function parseLine(line: string): IndexEntry {
  const tab = line.indexOf("\t");
  const [, mode = "", id = "", stage] = line.slice(0, tab).split(" ");
  return { path: line.slice(tab + 1), mode, id, stage: Number(stage) };
}
