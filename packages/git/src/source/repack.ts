import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { runGit } from "../runner.js";
import { type SourceStore, storeContext } from "./store.js";

/** Leaves one pack that holds only what HEAD reaches, and returns its size. It looks for no new delta. */
export async function repackStore(store: SourceStore): Promise<number> {
  const dir = join(store.gitDir, "objects/pack");
  try {
    await runGit(storeContext(store), { verb: "repack", flags: ["-a", "-d", "-q", "-n", "--window=0"] });
  } catch (error) {
    for (const name of await readdir(dir)) if (!name.startsWith("pack-")) await rm(join(dir, name));
    throw error;
  }
  const pack = (await readdir(dir)).find((name) => name.endsWith(".pack"));
  return pack ? (await stat(join(dir, pack))).size : 0;
}
