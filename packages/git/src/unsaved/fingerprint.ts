import { createHash } from "node:crypto";
import { lstat, readlink } from "node:fs/promises";
import { unlessMissing } from "@treelease/system";
import { encodeName } from "../names.js";
import { chunksOf, withPlainFile } from "./disk.js";

/** The fingerprint of a tracked path whose file is gone. */
export const DELETED = "deleted";

/** Names a file's content and executable bit, or a link's target. `undefined` when neither is at that path. */
export async function fingerprintFile(path: string): Promise<string | undefined> {
  const raw = encodeName(path);
  const stats = await unlessMissing(lstat(raw));
  if (stats?.isFile()) return `${stats.mode & 0o100 ? "exec" : "file"}:${await sha256Of(raw)}`;
  if (!stats?.isSymbolicLink()) return undefined;
  const target = await readlink(raw, "buffer");
  return `link:${createHash("sha256").update(target).digest("hex")}`;
}

export function sha256Of(path: Buffer): Promise<string> {
  return withPlainFile(path, async (file, size) => {
    const hash = createHash("sha256");
    for await (const chunk of chunksOf(file, size)) hash.update(chunk);
    return hash.digest("hex");
  });
}
