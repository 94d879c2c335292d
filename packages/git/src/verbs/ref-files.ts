import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { hasErrno, readSmallText, unlessMissing } from "@treelease/system";

/** Above this, git's binary search is quicker than our reading the whole file. */
const MAX_PACKED_BYTES = 2 * 2 ** 20;

/**
 * The commits of local and remote-tracking branches, by their full names, read from the files of a repository that does not
 * use reftable. That takes a tenth of the time that starting git does. `undefined` on anything unusual: then ask git.
 */
export async function readBranchFiles(
  commonDir: string,
  names: readonly string[],
): Promise<Map<string, string> | undefined> {
  try {
    // Loose files first, as git does: packing writes a ref to `packed-refs` before it deletes its file.
    const loose = await Promise.all(names.map((name) => readLooseRef(commonDir, name)));
    const packed = loose.includes(undefined) ? await readPackedRefs(commonDir) : undefined;
    const commits = new Map<string, string>();
    for (const [index, name] of names.entries()) {
      const text = loose[index] ?? findPacked(packed, name);
      if (text === undefined) continue;
      if (!/^([0-9a-f]{40}|[0-9a-f]{64})\n$/.test(text)) return undefined;
      commits.set(name, text.trimEnd());
    }
    return commits;
  } catch {
    return undefined;
  }
}

/** The text of a ref's own file. A symbolic ref is never packed. */
export async function readLooseRef(commonDir: string, name: string): Promise<string | undefined> {
  try {
    return await readSmallText(join(commonDir, name));
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR", "EISDIR")) return undefined;
    throw error;
  }
}

async function readPackedRefs(commonDir: string): Promise<Buffer | undefined> {
  const path = join(commonDir, "packed-refs");
  const stats = await unlessMissing(stat(path));
  if (stats && stats.size > MAX_PACKED_BYTES) throw new RangeError(`${path} is large.`);
  return stats && readFile(path);
}

function findPacked(packed: Buffer | undefined, name: string): string | undefined {
  const end = packed?.indexOf(` ${name}\n`) ?? -1;
  return packed && end >= 0 ? `${packed.toString("latin1", packed.lastIndexOf("\n", end) + 1, end)}\n` : undefined;
}
