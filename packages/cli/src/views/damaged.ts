import type { DamagedInfo } from "@treelease/host";
import { errorLines } from "../output/report.js";
import type { Line } from "../output/text.js";

export function damagedLines(damaged: readonly DamagedInfo[]): Line[] {
  return damaged.flatMap((record) => errorLines(record, "warning"));
}
