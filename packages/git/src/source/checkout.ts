import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gitText, runGit } from "../runner.js";
import { withWorkers } from "../verbs/parallel.js";
import { type SourceStore, setShallow, storeContext } from "./store.js";

/** Moves the tree, the index and HEAD from one commit to another. Git looks only at the files that differ. */
export async function checkOutStore(
  store: SourceStore,
  { from, to }: { from: string | undefined; to: string },
): Promise<void> {
  const operands = from === undefined ? [to] : [from, to];
  const context = await withWorkers(storeContext(store), to, from === undefined ? "0" : "1");
  await runGit(context, { verb: "read-tree", flags: ["--reset", "-u"], operands });
  await Promise.all([writeFile(join(store.gitDir, "HEAD"), `${to}\n`), setShallow(store, [to])]);
}

/** Makes the tree equal HEAD again, whatever an interrupted checkout left in it. Git looks at every file. */
export async function restoreStore(store: SourceStore): Promise<void> {
  const context = storeContext(store);
  await runGit(context, { verb: "clean", flags: ["-ffdxq"] });
  await runGit(context, { verb: "read-tree", flags: ["--reset", "-u"], operands: ["HEAD"] });
}

/** Such as `commit` or `tree`. */
export function objectTypeInStore(store: SourceStore, id: string): Promise<string> {
  return gitText(storeContext(store), { verb: "cat-file", flags: ["-t"], operands: [id] });
}
