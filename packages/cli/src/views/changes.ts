import type { Changes } from "@treelease/host";
import { type Line, type Style, styled } from "../output/text.js";
import { count, shortCommit } from "../output/words.js";
import type { Session } from "../session.js";

const STATUS_STYLES: Record<Changes["paths"][number]["status"], Style> = {
  added: "green",
  modified: "yellow",
  deleted: "red",
  untracked: "green",
  ignored: "dim",
};
const PATCH_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

export function printChanges(session: Session, changes: Changes): void {
  const { patch } = changes;
  // For `git apply`, byte for byte. Only a terminal gets it made safe.
  if (patch !== undefined && !session.json && !process.stdout.isTTY) process.stdout.write(patch);
  else session.print(changes, () => (patch === undefined ? pathLines(changes) : patchLines(patch)));
}

function pathLines({ start, commits, paths }: Changes): Line[] {
  if (commits === 0 && paths.length === 0) return [`No changes since ${shortCommit(start)}.`];
  return [
    `${count(commits, "commit")} and ${count(paths.length, "changed path")} since ${shortCommit(start)}`,
    ...paths.map(({ path, status }) => ["  ", styled(STATUS_STYLES[status], status.padEnd(11)), path]),
  ];
}

function patchLines(patch: string): Line[] {
  const lines = patch.split("\n").slice(0, -1);
  return lines.map((line) => styled(PATCH_STYLES[line.charAt(0)], line.replaceAll("\t", "    ")));
}
