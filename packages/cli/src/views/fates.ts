import type { Failure } from "@treelease/host";
import type { LeaseFate } from "@treelease/resource-contract";
import { errorLines } from "../output/report.js";
import { type Line, type Style, styled } from "../output/text.js";
import { fromNow } from "../output/words.js";

const LOOKS: Record<LeaseFate["fate"], [words: string, style: Style]> = {
  live: ["Still leased:", "cyan"],
  released: ["Released", "green"],
  removed: ["Removed", "green"],
  retained: ["Retained", "yellow"],
  kept: ["Kept", "yellow"],
  cleanup_failed: ["Could not clean up", "red"],
  damaged: ["Cannot read the record of", "red"],
};

/** What became of a lease, and what a person can do next. */
export function fateLines({ ref, dir, fate, reason, detail, until, rescueId }: LeaseFate): Line[] {
  const [words, style] = LOOKS[fate];
  const isGone = fate === "removed" || fate === "released";
  const why = fate === "live" ? "" : ` (${reason.replaceAll("_", " ")})`;
  const lines: Line[] = [[styled(style, words), ` ${ref}${why}${until ? `; it expires ${fromNow(until)}` : ""}`]];
  if (detail) lines.push(`  ${detail}`);
  if (dir && !isGone) lines.push(styled("dim", `  ${dir}`));
  if (fate === "live") lines.push(`  When the work is done: treelease finish ${ref}`);
  if (fate === "kept" && reason === "in_use") lines.push("  Leave that directory, and a later cleanup removes it.");
  else if (fate === "kept" || fate === "cleanup_failed") lines.push("  To settle it: treelease review list");
  if (rescueId)
    lines.push(["  ", styled("yellow", "Unsaved work was rescued:"), ` treelease rescue restore ${rescueId}`]);
  return lines;
}

export function failureLines(failures: readonly Failure[]): Line[] {
  return failures.flatMap(({ source, message, hint }) => errorLines({ message: `${source}: ${message}`, hint }));
}
