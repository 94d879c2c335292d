import { runGit } from "../runner.js";
import { type SourceStore, storeContext } from "./store.js";

/** Hears what a checkout would add (1) and take away (-1). Either method may throw, which stops git. */
export interface ChangeVisitor {
  /** A changed entry is taken away, then added. `path` holds the name's bytes as Latin-1: it need not be UTF-8. */
  entry(sign: 1 | -1, path: string, isLink: boolean): void;
  content(sign: 1 | -1, bytes: number): void;
}

const LINK_MODE = "120000";

/**
 * Streams what checking out `to` over `from` would change, folders included, without touching the tree.
 * It streams because a few kilobytes of trees can describe billions of entries.
 */
export function walkChanges(
  store: SourceStore,
  { from, to }: { from: string | undefined; to: string },
  visitor: ChangeVisitor,
): Promise<void> {
  return from === undefined ? walkTree(store, to, visitor) : walkDifference(store, [from, to], visitor);
}

async function walkTree(store: SourceStore, commit: string, visitor: ChangeVisitor): Promise<void> {
  await runGit(storeContext(store), {
    verb: "ls-tree",
    flags: ["-r", "-t", "-l", "-z"],
    operands: [commit],
    onStdout: splitFields("\0", (field) => {
      const tab = field.indexOf("\t");
      visitor.entry(1, field.slice(tab + 1), field.startsWith(LINK_MODE));
      visitor.content(1, Number(field.slice(field.lastIndexOf(" ", tab), tab)) || 0);
    }),
  });
}

async function walkDifference(store: SourceStore, commits: string[], visitor: ChangeVisitor): Promise<void> {
  const context = storeContext(store);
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
