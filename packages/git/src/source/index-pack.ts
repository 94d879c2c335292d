import { join } from "node:path";
import type { Readable } from "node:stream";
import { gitText } from "../runner.js";
import { type SourceStore, storeContext } from "./store.js";

/** Flaws that well-known repositories have, or that only matter to a submodule fetch. None affects a checkout. */
const HARMLESS_FLAWS = [
  ...["badDate", "badDateOverflow", "badEmail", "badName", "badTimezone", "zeroPaddedDate", "nulInCommit"],
  ...["missingAuthor", "multipleAuthors", "missingEmail", "missingNameBeforeEmail"],
  ...["missingSpaceBeforeDate", "missingSpaceBeforeEmail", "badFilemode", "zeroPaddedFilemode"],
  ...["gitmodulesName", "gitmodulesPath", "gitmodulesUpdate", "gitmodulesUrl"],
];

/**
 * Stores a pack, and returns its path. Git checks every object's hash, that all it refers to is there, and that no tree names `.git` or
 * `..`, or one name twice. The pack's commit must be listed by `setShallow` first.
 */
export async function indexPack(store: SourceStore, pack: Readable): Promise<string> {
  const strict = `--strict=${HARMLESS_FLAWS.map((flaw) => `${flaw}=ignore`).join(",")}`;
  const command = { verb: "index-pack", flags: ["--stdin", "--fix-thin", strict], input: pack };
  const name = (await gitText(storeContext(store), command)).replace(/^pack\t/, "");
  return join(store.gitDir, "objects/pack", `pack-${name}.pack`);
}
