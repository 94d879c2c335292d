import type { SweepItem, SweepResult } from "@treelease/resource-contract";
import { type Line, styled } from "../output/text.js";

export function sweepLines({ dryRun, removed, kept }: SweepResult): Line[] {
  const about = ({ ref, reason }: SweepItem): string => ` ${ref} (${reason.replaceAll("_", " ")})`;
  return [
    ...removed.map((item) => [styled("green", dryRun ? "Would remove" : "Removed"), about(item)]),
    ...kept.flatMap((item) => [
      [styled("yellow", dryRun ? "Would keep" : "Kept"), `${about(item)}: ${item.why}: ${item.detail}`],
      styled("dim", `  ${item.dir}`),
    ]),
  ];
}
