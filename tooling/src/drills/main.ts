import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { messageOf } from "@treelease/resource-contract";
import { runContentionDrill } from "./contention.js";
import { runCrashDrill } from "./crash.js";
import type { DrillOptions } from "./drill.js";
import { runFullDiskDrill } from "./full-disk.js";
import { runPoolDrill } from "./pool.js";
import { runRefreshDrill } from "./refresh.js";
import { runScaleDrill } from "./scale.js";

const DRILLS = new Map<string, { run(options: DrillOptions): Promise<object>; rounds: number; needsRoot?: true }>([
  ["crash", { run: runCrashDrill, rounds: 1000 }],
  ["crash-on-pool", { run: (options) => runCrashDrill({ ...options, onPool: true }), rounds: 300, needsRoot: true }],
  ["contention", { run: runContentionDrill, rounds: 10 }],
  ["full-disk", { run: runFullDiskDrill, rounds: 6, needsRoot: true }],
  ["scale", { run: runScaleDrill, rounds: 1000 }],
  ["pool", { run: runPoolDrill, rounds: 100, needsRoot: true }],
  ["refresh", { run: runRefreshDrill, rounds: 10_000, needsRoot: true }],
]);
const USAGE = `Usage: pnpm drill [${[...DRILLS.keys()].join("|")}] [--rounds N] [--seed S]`;

const { names, rounds, seed } = readArguments();
for (const [name, drill] of [...DRILLS].filter(([name]) => names.length === 0 || names.includes(name))) {
  const log = (line: string): void => console.log(`${name}: ${line}`);
  if (drill.needsRoot && process.getuid?.() !== 0) {
    log("not run, as it mounts a file system, which takes root");
    process.exitCode = 1;
    continue;
  }
  const options = { rounds: rounds ?? drill.rounds, seed, log };
  log(`${options.rounds} rounds, seed ${seed}`);
  const startedAt = performance.now();
  try {
    const figures = JSON.stringify(await drill.run(options), null, 2);
    log(`passed in ${((performance.now() - startedAt) / 1000).toFixed(1)} s\n${figures}`);
  } catch (error) {
    console.error(`${name}: FAILED`, error);
    process.exitCode = 1;
  }
}

function readArguments(): { names: string[]; rounds: number | undefined; seed: number } {
  const toCount = (flag: string, text: string | undefined, least: number): number | undefined => {
    if (text === undefined) return undefined;
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new Error(`${flag} takes a whole number of ${least} or more.`);
  };
  try {
    const { positionals: names, values } = parseArgs({
      allowPositionals: true,
      options: { rounds: { type: "string" }, seed: { type: "string" } },
    });
    const unknown = names.find((name) => !DRILLS.has(name));
    if (unknown !== undefined) throw new Error(`There is no drill ${JSON.stringify(unknown)}.`);
    const seed = toCount("--seed", values.seed, 0) ?? randomInt(1_000_000);
    return { names, rounds: toCount("--rounds", values.rounds, 1), seed };
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    process.exit(2);
  }
}
