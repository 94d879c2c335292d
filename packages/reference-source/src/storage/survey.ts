import { type SourceStore, walkChanges } from "@treelease/git";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import type { Manifest } from "./layout.js";

/** What a checkout will do, known before it writes anything. */
export interface Survey extends Pick<Manifest, "entries" | "contentBytes"> {
  /** About what it allocates. */
  neededBytes: number;
  /** The links that it writes. */
  newLinks: string[];
  /** The disarmed links that it leaves alone. */
  keptLinks: string[];
}

/** An inode with its names and checksums, and half a block lost to rounding. */
const ENTRY_BYTES = 3 * 1024;
const INDEX_ENTRY_BYTES = 72;
/** Git holds every path in memory, and so do we each link's. */
const AVERAGE_PATH_BYTES = 256;
const MAX_LINK_PATH_BYTES = 16 * 2 ** 20;

/** Refuses a revision that is past a limit as soon as that shows. */
export async function surveyRevision(
  store: SourceStore,
  { base, commit, maxEntries }: { base: Manifest | undefined; commit: string; maxEntries: number },
): Promise<Survey> {
  let { entries, contentBytes } = base ?? { entries: 0, contentBytes: 0 };
  const added = { entries: 0, bytes: 0, pathBytes: 0, linkPathBytes: 0 };
  const newLinks: string[] = [];
  const keptLinks = new Set(base?.links);
  const assertWithinLimits = (count: number, bytes: number): void => {
    if (bytes > store.limitBytes) throw tooLarge(store.limitBytes);
    if (count > maxEntries) throw tooMany(`more than ${maxEntries} files and folders`);
    if (added.pathBytes > maxEntries * AVERAGE_PATH_BYTES) throw tooMany("too many long paths");
    if (added.linkPathBytes > MAX_LINK_PATH_BYTES) throw tooMany("too many links");
  };
  await walkChanges(
    store,
    { from: base?.commit, to: commit },
    {
      entry(sign, path, isLink) {
        entries += sign;
        if (sign < 0) return void keptLinks.delete(path);
        added.entries++;
        added.pathBytes += path.length;
        if (isLink) {
          // A copy, as a slice would keep the whole of git's output alive.
          newLinks.push(Buffer.from(path, "latin1").toString("latin1"));
          added.linkPathBytes += path.length;
        }
        assertWithinLimits(added.entries, added.bytes);
      },
      content(sign, bytes) {
        contentBytes += sign * bytes;
        if (sign > 0) added.bytes += bytes;
        assertWithinLimits(added.entries, added.bytes);
      },
    },
  );
  assertWithinLimits(entries, contentBytes);
  const neededBytes = added.bytes + added.pathBytes + added.entries * ENTRY_BYTES + entries * INDEX_ENTRY_BYTES;
  return { entries, contentBytes, neededBytes, newLinks, keptLinks: [...keptLinks] };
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
