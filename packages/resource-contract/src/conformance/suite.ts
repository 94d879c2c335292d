import type { ConformanceCase, ConformanceOptions, Guarantee } from "./api.js";
import { type Checks, withBench } from "./bench.js";
import { durabilityChecks } from "./durability.js";
import { idempotenceChecks } from "./idempotence.js";
import { lookupChecks } from "./lookup.js";
import { reconcileChecks } from "./reconcile.js";
import { setupChecks } from "./setup.js";

/** The cases that every provider must pass, for any test runner to loop over. */
export function conformanceCases(options: ConformanceOptions): ConformanceCase[] {
  const groups: [Guarantee, Checks][] = [
    [1, idempotenceChecks],
    [2, durabilityChecks(options)],
    [3, lookupChecks],
    [4, setupChecks],
    [5, reconcileChecks(options)],
  ];
  return groups.flatMap(([guarantee, checks]) =>
    Object.entries(checks).map(([name, check]) => ({ guarantee, name, run: () => withBench(options, check) })),
  );
}
