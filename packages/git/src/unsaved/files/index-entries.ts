import { setImmediate as nextTurn } from "node:timers/promises";
import { formatBytes } from "@treelease/resource-contract";
import { childOf, decodeName, encodeName } from "../../names.js";
import { type GitContext, runGit } from "../../runner.js";
import { mustKeep } from "../disk.js";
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
const NONE = -1;
const MAX_BYTES = 2 ** 28;

export async function readIndex(git: GitContext): Promise<Index> {
  // Such a buffer grows in place, and gives its pages back when told to, where any other waits for a full collection.
  const store = new ArrayBuffer(0, { maxByteLength: MAX_BYTES });
  const onStdout = (chunk: Buffer): void => {
    const end = store.byteLength;
    if (end + chunk.length > MAX_BYTES) throw mustKeep(`The index lists more than ${formatBytes(MAX_BYTES)} of paths.`);
    store.resize(end + chunk.length);
    new Uint8Array(store, end).set(chunk);
  };
  await runGit(git, { verb: "ls-files", flags: ["-z", "-v", "--stage"], onStdout });
  return Index.of(Buffer.from(store, 0, store.byteLength));
}

/**
 * The output of `ls-files -v --stage`, kept as its bytes: strings for 80,000 paths would take ten times the memory, and
 * few are ever needed. A path is known by its position in the list, which git sorts.
 */
export class Index implements Disposable {
  /** The folders that hold tracked paths, each with the positions of its first and last own file. The top one is `""`. */
  readonly folders = new Map([["", { first: NONE, last: NONE }]]);
  /** Each submodule's commit. */
  readonly gitlinks = new Map<string, string>();
  /** The paths that git was told not to look at: assumed unchanged, or outside a sparse checkout. */
  readonly unwatched: string[] = [];
  readonly conflicts: IndexEntry[] = [];
  readonly #bytes: Buffer<ArrayBuffer>;
  /** Every line has the same length up to its path. */
  readonly #pathOffset: number;
  readonly #starts: Int32Array;
  /** For each file, the position of the next one in its folder. */
  readonly #next: Int32Array;
  #size = 0;

  private constructor(bytes: Buffer<ArrayBuffer>) {
    this.#bytes = bytes;
    this.#pathOffset = bytes.indexOf("\t") + 1;
    const mostLines = Math.ceil(bytes.length / (this.#pathOffset + 2));
    this.#starts = new Int32Array(mostLines);
    this.#next = new Int32Array(mostLines).fill(NONE);
  }

  static async of(bytes: Buffer<ArrayBuffer>): Promise<Index> {
    const index = new Index(bytes);
    const pathOffset = index.#pathOffset;
    let folder = { start: 0, length: -1, files: index.#addFolder("") };
    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      const from = start + pathOffset;
      let length = 0;
      for (end = from; bytes[end]; end++) if (bytes[end] === SLASH) length = end - from;
      if (bytes[from - 2] !== MERGED) {
        const entry = index.#parse(start);
        const isListed = index.conflicts.at(-1)?.path === entry.path;
        if (!isListed && index.size > 0 && index.entryAt(index.size - 1).path === entry.path)
          throw mustKeep(`The index has ${entry.path} both as merged and as in conflict.`);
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
      const position = index.#size++;
      index.#starts[position] = start;
      if (folder.files.last === NONE) folder.files.first = position;
      else index.#next[folder.files.last] = position;
      folder.files.last = position;
      if (index.#size % LINES_PER_TURN === 0) await nextTurn();
    }
    return index;
  }

  get size(): number {
    return this.#size;
  }

  [Symbol.dispose](): void {
    this.#bytes.buffer.resize(0);
  }

  /** Finds a folder's own files by name. Plain names that come in git's order, as a listing has them, cost no search. */
  finderIn(folder: string): (name: string) => number | undefined {
    let expected = this.folders.get(folder)?.first ?? NONE;
    if (expected === NONE) return () => undefined;
    const skipped = folder === "" ? 0 : encodeName(folder).length + 1;
    return (name) => {
      const isExpected = expected !== NONE && this.#endsWithAscii(expected, skipped, name);
      const position = isExpected ? expected : this.positionOf(childOf(folder, name));
      if (position !== undefined) expected = this.#next[position] ?? NONE;
      return position;
    };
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

  #addFolder(folder: string): { first: number; last: number } {
    const parent = folder.slice(0, Math.max(folder.lastIndexOf("/"), 0));
    if (!this.folders.has(parent)) this.#addFolder(parent);
    return this.folders.getOrInsert(folder, { first: NONE, last: NONE });
  }

  #endsWithAscii(position: number, skipped: number, name: string): boolean {
    const from = (this.#starts[position] ?? 0) + this.#pathOffset + skipped;
    for (let at = 0; at < name.length; at++) {
      const code = name.charCodeAt(at);
      if (code > 0x7f || code !== this.#bytes[from + at]) return false;
    }
    return this.#bytes[from + name.length] === 0;
  }

  #pathBytes(position: number): Buffer {
    const from = (this.#starts[position] ?? 0) + this.#pathOffset;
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
