import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { extendGit, gitText, runGit } from "../runner.js";
import { type SourceStore, setShallow, storeContext } from "./store.js";

/** Moves the tree, the index and HEAD from one commit to another. Git looks only at the files that differ. */
export async function checkOutStore(
  store: SourceStore,
  { from, to }: { from: string | undefined; to: string },
): Promise<void> {
  const operands = from === undefined ? [to] : [from, to];
  const isParallel = from === undefined && !(await namesEncoding(store, to));
  const context = extendGit(storeContext(store), { settings: [["checkout.workers", isParallel ? "0" : "1"]] });
  await runGit(context, { verb: "read-tree", flags: ["--reset", "-u"], operands });
  await Promise.all([writeFile(join(store.gitDir, "HEAD"), `${to}\n`), setShallow(store, [to])]);
}

/** A parallel checkout forgets an encoding that a subfolder's attributes name, writes the file as it is, and succeeds. */
async function namesEncoding(store: SourceStore, commit: string): Promise<boolean> {
  const { exitCode } = await runGit(storeContext(store), {
    verb: "grep",
    flags: ["-q", "-F", "-eworking-tree-encoding"],
    operands: [commit],
    paths: [":(glob)**/.gitattributes"],
    exits: [0, 1],
  });
  return exitCode === 0;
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
