import { type ChangeVisitor, type SourceStore, walkChanges } from "@treelease/git";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import type { Manifest } from "./layout.js";

/** What a checkout will do, known before it writes anything. */
export interface Survey extends Pick<Manifest, "contentBytes"> {
  /** About what it allocates. */
  neededBytes: number;
  /** The links that it writes. */
  newLinks: string[];
  /** The disarmed links that it leaves alone. */
  keptLinks: string[];
  changesAttributes: boolean;
}

interface SurveyRequest {
  base: Manifest | undefined;
  commit: string;
  /** Of the pack that brought it, which counts against the same limit. */
  packBytes: number;
  maxEntries: number;
}

/** An inode with its names and checksums, and half a block lost to rounding. */
const ENTRY_BYTES = 3 * 1024;
const INDEX_ENTRY_BYTES = 72;
/** Git holds every path in memory, and this process holds the links'. */
const AVERAGE_PATH_BYTES = 256;
const MAX_LINK_PATH_BYTES = 16 * 2 ** 20;

/** Refuses a revision that is past a limit as soon as that shows. */
export async function surveyRevision(
  store: SourceStore,
  { base, commit, packBytes, maxEntries }: SurveyRequest,
): Promise<Survey> {
  let contentBytes = base?.contentBytes ?? 0;
  let [indexBytes, addedEntries, addedBytes, linkPathBytes] = [0, 0, 0, 0];
  let changesAttributes = false;
  const newLinks: string[] = [];
  const keptLinks = new Set(base?.links);
  const visitor: ChangeVisitor = {
    extent(entries, pathBytes) {
      if (entries > maxEntries) throw tooMany(`more than ${maxEntries} files and folders`);
      if (pathBytes > maxEntries * AVERAGE_PATH_BYTES) throw tooMany("too many long paths");
      indexBytes = entries * INDEX_ENTRY_BYTES + pathBytes;
    },
    entry(sign, path, isLink) {
      changesAttributes ||= path === ".gitattributes" || path.endsWith("/.gitattributes");
      if (sign < 0) return void keptLinks.delete(path);
      addedEntries++;
      if (!isLink) return;
      // A copy, as a slice would keep the whole of git's output alive.
      newLinks.push(Buffer.from(path, "latin1").toString("latin1"));
      linkPathBytes += path.length;
      if (linkPathBytes > MAX_LINK_PATH_BYTES) throw tooMany("too many links");
    },
    content(sign, bytes) {
      contentBytes += sign * bytes;
      if (sign > 0) addedBytes += bytes;
      if (addedBytes > store.limitBytes) throw tooLarge(store.limitBytes);
    },
  };
  await walkChanges(store, { from: base?.commit, to: commit }, visitor);
  if (contentBytes + packBytes > store.limitBytes) throw tooLarge(store.limitBytes);
  const neededBytes = addedBytes + addedEntries * ENTRY_BYTES + indexBytes;
  return { contentBytes, neededBytes, newLinks, keptLinks: [...keptLinks], changesAttributes };
}

export function tooLarge(limitBytes: number): TreeleaseError {
  return new TreeleaseError(
    "resource_exhausted",
    `The source is larger than its limit of ${formatBytes(limitBytes)}.`,
    {
      hint: "Raise the limit with treelease pool init --per-root. It counts the files, git's objects and every generation in use.",
      permanent: true,
      reason: "source_too_large",
    },
  );
}

function tooMany(what: string): TreeleaseError {
  return new TreeleaseError("resource_exhausted", `The source has ${what}, which is past the limit.`, {
    hint: "If it is what it should be, raise reference.maxEntries.",
    permanent: true,
    reason: "source_too_large",
  });
}
