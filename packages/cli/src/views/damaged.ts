import type { DamagedInfo } from "@treelease/host";
import { errorLines } from "../output/report.js";
import { writeLines } from "../output/text.js";

/** On standard error with `--json` too, where the list has no place for it. */
export function warnOfDamage(record: DamagedInfo): void {
  writeLines(process.stderr, errorLines(record, "warning"));
}
