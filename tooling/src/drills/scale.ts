import assert from "node:assert/strict";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createHost, type Host } from "@treelease/host";
import type { ResourceProvider } from "@treelease/resource-contract";
import { digestOf, mapConcurrently, sleep, unlessMissing } from "@treelease/system";
import { bindingOf, type DrillOptions, withRepository } from "./drill.js";

export interface Cost {
  ms: number;
  processes: number;
  /** Read system calls. Only Linux counts them. */
  reads: number;
}

export interface ScaleFigures {
  leases: number;
  /** The first pass of a new host, which reads every record. */
  firstPass: Cost;
  /** These are over several calls. */
  idlePass: Cost;
  acquireAgain: Cost;
  lookup: Cost;
}

const SAMPLES = 9;

/** Enters an owner in the run journal, and makes nothing. */
const NO_PROVIDER: ResourceProvider = {
  acquire: async () => ({ kind: "none", ref: "none", dir: "/", env: {}, data: {}, summary: "nothing" }),
  lookup: () => Promise.reject(new Error("Nothing is looked up.")),
  reconcile: async () => ({ leases: [] }),
};

/**
 * Measures an idle reconcile pass, acquiring again and lookup over `rounds` live leases, and over ten times as many. One
 * lease is real; the others are copies of its record, each with a live owner in the run journal. It throws if a pass or
 * a lookup starts a process, or if acquiring or lookup does more with more leases. Times are only reported.
 */
export function runScaleDrill({ rounds, seed, log }: DrillOptions): Promise<ScaleFigures[]> {
  return withRepository(async (repo) => {
    const bindings = { default: bindingOf(repo), none: { resource: { provider: "none", config: {} } } };
    const options = { stateDir: repo.stateDir, background: false, bindings, providers: { none: NO_PROVIDER } };
    const ledger = join(repo.stateDir, "resources", "git", "leases");
    await using first = await createHost(options);
    const { ref, owner } = await first.acquire({ mode: "work" });
    const record = await readFile(join(ledger, `${ref}.json`), "utf8");
    const { id } = await first.get(ref);

    const figures: ScaleFigures[] = [];
    for (const leases of [rounds, rounds * 10]) {
      const had = figures.at(-1)?.leases ?? 1;
      await mapConcurrently(
        Array.from({ length: leases - had }, (_, n) => digestOf([seed, had + n], 24)),
        32,
        async (copy) => {
          await first.bind({ ...owner, workId: copy }, { binding: "none" })?.acquire();
          const text = record.replaceAll(ref, copy).replaceAll(owner.workId, copy).replaceAll(id, copy.slice(0, 12));
          await writeFile(join(ledger, `${copy}.json`), text);
        },
      );
      // A listing is cached only once its folder has been still for a moment.
      await sleep(100);
      await using host = await createHost(options);
      const broker = host.bind(owner);
      assert.ok(broker);
      const firstPass = await measure(() => reconcileIdly(host), 1);
      const idlePass = await measure(() => reconcileIdly(host));
      const acquireAgain = await measure(() => broker.acquire({ mode: "work" }));
      const lookup = await measure(() => broker.lookup(ref));
      assert.equal((await host.list()).length, leases);
      assert.equal(firstPass.processes + idlePass.processes + lookup.processes, 0, "A process was started.");
      assert.ok(acquireAgain.processes > 0, "Processes are not being counted.");
      figures.push({ leases, firstPass, idlePass, acquireAgain, lookup });
      log?.(`${leases} leases: an idle pass takes ${idlePass.ms} ms, and a new host's first ${firstPass.ms} ms`);
    }
    const [few, many] = figures as [ScaleFigures, ScaleFigures];
    const added = many.leases - few.leases;
    for (const call of ["acquireAgain", "lookup"] as const) {
      const hasGrown = many[call].processes > few[call].processes || many[call].reads - few[call].reads > added / 2;
      assert.ok(!hasGrown, `${call} grows with the leases: ${JSON.stringify([few[call], many[call]])}`);
    }
    return figures;
  });
}

async function reconcileIdly(host: Host): Promise<void> {
  assert.deepEqual(await host.reconcile(), { leases: [], failures: [] });
}

/** The median time, and the most processes and reads that any call took. */
async function measure(call: () => Promise<unknown>, samples = SAMPLES): Promise<Cost> {
  const costs: Cost[] = [];
  while (costs.length < samples) {
    let processes = 0;
    const count = (): void => void processes++;
    subscribe("treelease:process", count);
    const [readsBefore, startedAt] = [await countReads(), performance.now()];
    await call().finally(() => unsubscribe("treelease:process", count));
    costs.push({ ms: performance.now() - startedAt, processes, reads: (await countReads()) - readsBefore });
  }
  const most = (field: keyof Cost): number => Math.max(...costs.map((cost) => cost[field]));
  const median = costs.map(({ ms }) => ms).sort((a, b) => a - b)[samples >> 1] ?? 0;
  return { ms: Number(median.toFixed(1)), processes: most("processes"), reads: most("reads") };
}

async function countReads(): Promise<number> {
  return Number(/^syscr: (\d+)/m.exec((await unlessMissing(readFile("/proc/self/io", "utf8"))) ?? "")?.[1] ?? 0);
}
