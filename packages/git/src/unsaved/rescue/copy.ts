import { type FileHandle, lstat, mkdir, open, readlink, rename, rm, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { makePrivateDir, mapConcurrently, randomId, syncPath } from "@treelease/system";
import { foldersAbove, pathIn } from "../../names.js";
import { chunksOf, DISK_CONCURRENCY, mustKeep, withPlainFile } from "../disk.js";
import { sha256Of } from "../fingerprint.js";

/** Makes a file that must not exist yet, so that no link is followed, and flushes it. */
export async function createFile(
  path: Buffer,
  mode: number,
  write: (file: FileHandle) => Promise<void>,
): Promise<void> {
  const file = await open(path, "wx", 0o600);
  try {
    await write(file);
    await file.chmod(mode);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Copies a file, or a link as a link, to a path that does not exist yet. */
export async function copyEntry(from: Buffer, to: Buffer, mode: number): Promise<void> {
  if ((await lstat(from)).isSymbolicLink()) return symlink(await readlink(from, "buffer"), to);
  await withPlainFile(from, (source, size) =>
    createFile(to, mode, async (target) => {
      for await (const chunk of chunksOf(source, size)) await target.writeFile(chunk);
    }),
  );
}

export function privateMode(mode: number): number {
  return 0o600 | (mode & 0o100);
}

/** Makes the folders that some entries of a new, private tree need, runs `fill`, and flushes the folders. */
export async function fillFolders(
  root: string,
  entries: readonly { path: string; kind?: string }[],
  fill: () => Promise<unknown>,
): Promise<void> {
  const folders = new Set(entries.flatMap(({ path, kind }) => foldersAbove(kind === "folder" ? `${path}/` : path)));
  for (const folder of folders) await mkdir(pathIn(root, folder), { recursive: true, mode: 0o700 });
  await fill();
  await mapConcurrently(["", ...folders], DISK_CONCURRENCY, (folder) => syncPath(pathIn(root, folder)));
}

/** Adds objects to a repository's LFS store. Each is checked first, as every checkout there will believe its name. */
export async function copyLfsObjects(from: string, paths: readonly string[], commonDir: string): Promise<void> {
  await mapConcurrently(paths, 4, async (path) => {
    const target = join(commonDir, path);
    await makePrivateDir(dirname(target));
    const temporary = pathIn(dirname(target), `tmp-${randomId()}`);
    try {
      await copyEntry(pathIn(from, path), temporary, 0o644);
      if ((await sha256Of(temporary)) !== basename(path)) throw mustKeep(`The LFS object ${from}/${path} is damaged.`);
      await rename(temporary, target);
    } finally {
      await rm(temporary, { force: true });
    }
    await syncPath(dirname(target));
  });
}
