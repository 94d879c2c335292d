import { setImmediate as nextTurn } from "node:timers/promises";
import { decodeName, encodeName, foldersAbove } from "../../names.js";
import { type GitContext, runGit } from "../../runner.js";
import { GITLINK } from "../objects.js";

export interface IndexEntry {
  path: string;
  mode: string;
  id: string;
  /** 0, or 1 to 3 for the sides of a conflict. */
  stage: number;
}

const [SLASH, WATCHED, MERGED] = Buffer.from("/H0");
/** The second digit of a gitlink's mode, which no other mode has. */
const GITLINK_DIGIT = GITLINK.charCodeAt(1);
const LINES_PER_TURN = 4096;

export async function readIndex(git: GitContext): Promise<Index> {
  return Index.of((await runGit(git, { verb: "ls-files", flags: ["-z", "-v", "--stage"] })).stdout);
}

/**
 * The output of `ls-files -v --stage`, kept as its bytes: strings for 80,000 paths would take ten times the memory, and
 * few are ever needed. A path is known by its position in the list, which git sorts.
 */
export class Index {
  /** The folders that hold tracked paths, each with the positions of its own files. The top one is `""`. */
  readonly folders = new Map<string, number[]>([["", []]]);
  /** Each submodule's commit. */
  readonly gitlinks = new Map<string, string>();
  /** The paths that git was told not to look at: assumed unchanged, or outside a sparse checkout. */
  readonly unwatched: string[] = [];
  readonly conflicts: IndexEntry[] = [];
  readonly #bytes: Buffer;
  /** Every line has the same length up to its path. */
  readonly #pathOffset: number;
  readonly #starts: number[] = [];

  private constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#pathOffset = bytes.indexOf("\t") + 1;
  }

  static async of(bytes: Buffer): Promise<Index> {
    const index = new Index(bytes);
    const pathOffset = index.#pathOffset;
    let folder = { start: 0, length: -1, files: [] as number[] };
    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      const from = start + pathOffset;
      let length = 0;
      for (end = from; bytes[end]; end++) if (bytes[end] === SLASH) length = end - from;
      if (bytes[from - 2] !== MERGED) {
        const entry = index.#parse(start);
        const isListed = index.conflicts.at(-1)?.path === entry.path;
        index.conflicts.push(entry);
        if (entry.mode === GITLINK) index.gitlinks.set(entry.path, entry.id);
        if (isListed) continue;
      } else if (bytes[start] !== WATCHED || bytes[start + 3] === GITLINK_DIGIT) {
        const { path, mode, id } = index.#parse(start);
        if (mode === GITLINK) index.gitlinks.set(path, id);
        if (bytes[start] !== WATCHED) index.unwatched.push(path);
      }
      let same = length === folder.length ? 0 : -1;
      while (same >= 0 && same < length && bytes[from + same] === bytes[folder.start + same]) same++;
      if (same !== length)
        folder = { start: from, length, files: index.#addFolder(decodeName(bytes.subarray(from, from + length))) };
      folder.files.push(index.#starts.length);
      if (index.#starts.push(start) % LINES_PER_TURN === 0) await nextTurn();
    }
    return index;
  }

  get size(): number {
    return this.#starts.length;
  }

  /** The names of a folder's own files, with their positions. */
  filesIn(folder: string): Map<string, number> {
    const skipped = folder === "" ? 0 : encodeName(folder).length + 1;
    return new Map(
      this.folders.get(folder)?.map((position) => [decodeName(this.#pathBytes(position, skipped)), position]),
    );
  }

  positionOf(path: string): number | undefined {
    const wanted = encodeName(path);
    for (let low = 0, high = this.size - 1; low <= high;) {
      const middle = (low + high) >>> 1;
      const order = wanted.compare(this.#pathBytes(middle));
      if (order === 0) return middle;
      if (order < 0) high = middle - 1;
      else low = middle + 1;
    }
    return undefined;
  }

  entryAt(position: number): IndexEntry {
    return this.#parse(this.#starts[position] ?? 0);
  }

  /** Whether a path is marked skip-worktree, so that its absence is no deletion. */
  isSparse(position: number): boolean {
    const start = this.#starts[position] ?? 0;
    return /s/i.test(this.#bytes.toString("latin1", start, start + 1));
  }

  #addFolder(folder: string): number[] {
    for (const each of foldersAbove(folder)) this.folders.getOrInsert(each, []);
    return this.folders.getOrInsert(folder, []);
  }

  #pathBytes(position: number, skipped = 0): Buffer {
    const from = (this.#starts[position] ?? 0) + this.#pathOffset + skipped;
    return this.#bytes.subarray(from, this.#bytes.indexOf(0, from));
  }

  #parse(start: number): IndexEntry {
    const from = start + this.#pathOffset;
    const [, mode = "", id = "", stage] = this.#bytes.toString("latin1", start, from - 1).split(" ");
    return {
      path: decodeName(this.#bytes.subarray(from, this.#bytes.indexOf(0, from))),
      mode,
      id,
      stage: Number(stage),
    };
  }
}
