import { join } from "node:path";
import { extendGit, runGit } from "../runner.js";
import { type SourceStore, storeContext } from "./store.js";

/** Hears what a checkout would add (1) and take away (-1). Any method may throw, which stops git. */
export interface ChangeVisitor {
  /** How much of the whole new tree has been seen so far, folders included. */
  extent(entries: number, pathBytes: number): void;
  /** A changed entry is taken away, then added. `path` holds the name's bytes as Latin-1: it need not be UTF-8. */
  entry(sign: 1 | -1, path: string, isLink: boolean): void;
  content(sign: 1 | -1, bytes: number): void;
}

const LINK_MODE = "120000";

/**
 * Streams what checking out `to` over `from` would change, without touching the tree.
 * It streams because a few kilobytes of trees can describe billions of entries.
 */
export async function walkChanges(
  store: SourceStore,
  { from, to }: { from: string | undefined; to: string },
  visitor: ChangeVisitor,
): Promise<void> {
  if (from === undefined) return walkTree(store, to, visitor);
  // Git gathers a whole difference in memory before it prints any, so the tree must be known to be finite first.
  await countTree(store, to, visitor);
  await walkDifference(store, [from, to], visitor);
}

async function walkTree(store: SourceStore, commit: string, visitor: ChangeVisitor): Promise<void> {
  let [entries, pathBytes] = [0, 0];
  await runGit(storeContext(store), {
    verb: "ls-tree",
    flags: ["-r", "-t", "-l", "-z"],
    operands: [commit],
    onStdout: splitFields("\0", (field) => {
      const tab = field.indexOf("\t");
      pathBytes += field.length - tab;
      visitor.extent(++entries, pathBytes);
      visitor.entry(1, field.slice(tab + 1), field.startsWith(LINK_MODE));
      visitor.content(1, Number(field.slice(field.lastIndexOf(" ", tab), tab)) || 0);
    }),
  });
}

async function countTree(store: SourceStore, commit: string, visitor: ChangeVisitor): Promise<void> {
  let [entries, pathBytes] = [0, 0];
  await runGit(storeContext(store), {
    verb: "ls-tree",
    flags: ["-r", "-t", "--name-only", "-z"],
    operands: [commit],
    onStdout(chunk) {
      for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, end + 1)) entries++;
      pathBytes += chunk.length;
      visitor.extent(entries, pathBytes);
    },
  });
}

async function walkDifference(store: SourceStore, commits: string[], visitor: ChangeVisitor): Promise<void> {
  // Git would read the index, to no purpose.
  const context = extendGit(storeContext(store), { pins: { GIT_INDEX_FILE: join(store.gitDir, "no-index") } });
  let blobs = "";
  let header: string[] | undefined;
  await runGit(context, {
    verb: "diff-tree",
    flags: ["-r", "-t", "-z", "--raw", "--no-renames", "--ignore-submodules=none"],
    operands: commits,
    onStdout: splitFields("\0", (field) => {
      if (!header) {
        header = field.slice(1).split(" ");
        return;
      }
      const [oldMode, newMode, oldId, newId] = header;
      header = undefined;
      for (const [sign, mode = "", id] of [[-1, oldMode, oldId] as const, [1, newMode, newId] as const]) {
        if (mode !== "000000") visitor.entry(sign, field, mode === LINK_MODE);
        if (mode === LINK_MODE || mode.startsWith("100")) blobs += `${id} ${sign}\n`;
      }
    }),
  });
  if (blobs === "") return;
  await runGit(context, {
    verb: "cat-file",
    flags: ["--batch-check=%(rest) %(objectsize)", "--buffer"],
    input: blobs,
    onStdout: splitFields("\n", (line) => visitor.content(line[0] === "-" ? -1 : 1, Number(line.split(" ")[1]) || 0)),
  });
}

function splitFields(separator: string, onField: (field: string) => void): (chunk: Buffer) => void {
  let rest = "";
  return (chunk) => {
    const fields = chunk.toString("latin1").split(separator);
    fields[0] = rest + fields[0];
    rest = fields.pop() ?? "";
    for (const field of fields) onField(field);
  };
}
