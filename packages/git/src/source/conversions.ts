import { unlink } from "node:fs/promises";
import { mapConcurrently, unlessMissing } from "@treelease/system";
import { runGit } from "../runner.js";
import { checkOutStore, restoreStore } from "./checkout.js";
import { type SourceStore, storeContext } from "./store.js";

/** With no config and no filter, only these make a file differ from its blob. An exclusion must stand alone. */
const CONVERTED = [[":(attr:eol=crlf)", ":(attr:ident)"], [":(exclude,attr:!working-tree-encoding)"]];

/**
 * `checkOutStore` for a change to attributes. Git leaves a file whose blob is the same as it was converted before, so
 * those that the old or the new attributes convert are written again. So is whatever else differs from the index.
 */
export async function checkOutAndConvert(store: SourceStore, commits: { from: string; to: string }): Promise<void> {
  await removeConverted(store);
  await checkOutStore(store, commits);
  await removeConverted(store);
  await restoreStore(store);
}

async function removeConverted(store: SourceStore): Promise<void> {
  const names = new Set<string>();
  for (const paths of CONVERTED) {
    const { stdout } = await runGit(storeContext(store), { verb: "ls-files", flags: ["-s", "-z"], paths });
    for (const entry of stdout.toString("latin1").split("\0")) {
      if (entry.startsWith("100")) names.add(entry.slice(entry.indexOf("\t") + 1));
    }
  }
  const top = Buffer.from(`${store.treeDir}/`);
  await mapConcurrently([...names], 8, (name) =>
    unlessMissing(unlink(Buffer.concat([top, Buffer.from(name, "latin1")]))),
  );
}
