import { exec } from "@treelease/fixtures";
import { Bench } from "tinybench";

export interface Timing {
  medianMs: number;
  p95Ms: number;
}

export interface Trial<T> {
  /** Not timed. */
  before?: () => Promise<unknown>;
  run: () => Promise<T>;
  /** Timed too: `run` alone gives `first`, and both give `total`. */
  next?: (result: T) => Promise<unknown>;
  /** Not timed. */
  after?: (result: T) => Promise<unknown>;
  /** False leaves the disk as the last round left it. By default it is flushed, so that no side pays for the other's writes. */
  flush?: boolean;
}

export async function measure<T>(rounds: number, trial: Trial<T>): Promise<{ first: Timing; total: Timing }> {
  const { firsts, totals } = await sample(rounds, trial);
  return { first: timingOf(firsts), total: timingOf(totals) };
}

/** The totals of two trials that take turns, so that a machine whose speed drifts favours neither. */
export async function measureInTurns<A, B>(
  rounds: number,
  ours: Trial<A>,
  theirs: Trial<B>,
): Promise<[Timing, Timing]> {
  const [first, second]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    first.push(...(await sample(1, ours)).totals);
    second.push(...(await sample(1, theirs)).totals);
  }
  return [timingOf(first), timingOf(second)];
}

async function sample<T>(rounds: number, trial: Trial<T>): Promise<Record<"firsts" | "totals", readonly number[]>> {
  const firsts: number[] = [];
  let last: { result: T } | undefined;
  const bench = new Bench({ iterations: rounds, time: 0, warmup: false, throws: true, retainSamples: true });
  const run = async (): Promise<void> => {
    const startedAt = performance.now();
    last = { result: await trial.run() };
    firsts.push(performance.now() - startedAt);
    await trial.next?.(last.result);
  };
  bench.add("trial", run, {
    async: true,
    async beforeEach() {
      await trial.before?.();
      if (trial.flush !== false) await exec("/", "sync", []);
    },
    afterEach: async () => void (last && (await trial.after?.(last.result))),
  });
  const [task] = await bench.run();
  const samples = task?.result.state === "completed" ? task.result.latency.samples : undefined;
  if (!samples) throw new Error("The trial gave no samples.");
  return { firsts, totals: samples };
}

/** The total of a quick call that touches no disk worth flushing. */
export async function measureCall(rounds: number, run: () => Promise<unknown>): Promise<Timing> {
  return (await measure(rounds, { run, flush: false })).total;
}

export function timingOf(samples: readonly number[]): Timing {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(sorted.length * share) - 1] ?? Number.NaN;
  return { medianMs: at(0.5), p95Ms: at(0.95) };
}
