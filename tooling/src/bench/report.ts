import type { Timing } from "./measure.js";

/** One line of the table, ready to print. */
export type Row = [what: string, ours: string, p95: string, baseline: string, ratio: string];

export const HEADER = "| Measurement | Treelease | p95 | Baseline | Ratio |\n|---|--:|--:|--:|--:|";

export function faster(what: string, ours: Timing, baseline: Timing): Row {
  return [
    what,
    ms(ours.medianMs),
    ms(ours.p95Ms),
    ms(baseline.medianMs),
    `${(baseline.medianMs / ours.medianMs).toFixed(1)}x faster`,
  ];
}

export function relative(what: string, ours: Timing, baseline: Timing): Row {
  return [
    what,
    ms(ours.medianMs),
    ms(ours.p95Ms),
    ms(baseline.medianMs),
    `${(ours.medianMs / baseline.medianMs).toFixed(2)}x the time`,
  ];
}

export function alone(what: string, ours: Timing): Row {
  return [what, ms(ours.medianMs), ms(ours.p95Ms), "", ""];
}

export function figure(what: string, ours: string, baseline = "", ratio = ""): Row {
  return [what, ours, "", baseline, ratio];
}

export function peakMemory(): Row {
  return figure("Peak memory of the process", `${Math.round((process.resourceUsage().maxRSS * 1024) / 1e6)} MB`);
}

export function ms(value: number): string {
  return `${value.toLocaleString("en", { maximumFractionDigits: value < 1 ? 2 : value < 10 ? 1 : 0 })} ms`;
}
