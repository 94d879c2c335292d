import { isUtf8 } from "node:buffer";
import { type GitCommand, type GitContext, runGit } from "./runner.js";

// File names are bytes. In a name that is not UTF-8, each high byte becomes a lone surrogate, which JSON keeps.
const ESCAPED_BYTE = /[\udc80-\udcff]/u;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  // Part by part, so that a folder is spelt the same in every path below it.
  return bytes.toString("latin1").replace(/[^/\0]+/g, (part) => {
    const raw = Buffer.from(part, "latin1");
    if (isUtf8(raw)) return raw.toString();
    return part.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
  });
}

export function encodeName(name: string): Buffer {
  if (!hasRawBytes(name)) return Buffer.from(name);
  return Buffer.concat(
    [...name].map((char) => (hasRawBytes(char) ? Buffer.of(char.charCodeAt(0) - 0xdc00) : Buffer.from(char))),
  );
}

/** Whether a name is not UTF-8, and so cannot go on a command line. */
export function hasRawBytes(name: string): boolean {
  return ESCAPED_BYTE.test(name);
}

/** A path below `root`, as the file system takes it. */
export function pathIn(root: string, path: string): Buffer {
  return encodeName(path === "" ? root : `${root}/${path}`);
}

export function childOf(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** The folders above a relative path, outermost first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Input for git, with `end` after each item. */
export function joinNames(names: readonly string[], end: "\0" | "\n"): Buffer {
  return Buffer.concat(names.map((name) => encodeName(name + end)));
}

/** A path as git reads it from a line, where it has no `-z`. */
export function quoteName(name: string): string {
  const octal = (char: string): string => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${encodeName(name)
    .toString("latin1")
    .replace(/[^\w ./-]/g, octal)}"`;
}

/** Hands over each NUL-ended field of a command's output as it comes. */
export async function streamFields(git: GitContext, command: GitCommand, take: (field: string) => void): Promise<void> {
  let rest: Buffer = Buffer.alloc(0);
  const onStdout = (chunk: Buffer): void => {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf(0);
    rest = bytes.subarray(end + 1);
    if (end >= 0) for (const field of decodeName(bytes.subarray(0, end)).split("\0")) take(field);
  };
  await runGit(git, { ...command, onStdout });
}

/** A command's NUL-ended fields, in rows of `width`. */
export async function readRows(git: GitContext, command: GitCommand, width: number): Promise<string[][]> {
  const rows: string[][] = [];
  await streamFields(git, command, (field) => {
    const row = rows.at(-1);
    if (row && row.length < width) row.push(field);
    else rows.push([field]);
  });
  return rows;
}
