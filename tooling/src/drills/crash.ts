import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createTestPool, type RepositoryFixture, sh, writeFiles } from "@treelease/fixtures";
import { createHost, type Host, type HostOptions } from "@treelease/host";
import { messageOf } from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import { PHASES, type Phase, planRound, type Round, type WorkerInput } from "./crash/plan.js";
import { acquireWhole, assertSaved, plant, recover } from "./crash/round.js";
import {
  assertNothingLeft,
  bindingOf,
  type DrillOptions,
  hostOptionsOf,
  moveRemote,
  runWorker,
  withRepository,
} from "./drill.js";
import { pick } from "./pool-plan.js";

export interface CrashDrillCounts {
  kills: number;
  /** By the phase that the worker was in when it died. */
  byPhase: Record<Phase, number>;
  byMode: Record<string, number>;
  withChildren: number;
  /** Workers that were done before their moment came. They are checked too, but are not among the kills. */
  missed: number;
  /** Lock files that a killed git left in the checkout. Treelease never removes those, so the drill does. */
  staleGitLocks: number;
}

const LANES = 2;
const FIRST_SPAN_STEPS = 20;
const FURNISHED = { copy: [".env"], setup: "mkdir -p scratch; echo built > scratch/out", teardown: "true" };

/**
 * Kills a process with SIGKILL in the midst of acquiring, recycling, rescuing or removing, `rounds` times. After each, a
 * new host must find no planted work lost, hand out nothing half made, and leave nothing behind. A violation throws.
 */
export async function runCrashDrill(drill: DrillOptions & { onPool?: boolean }): Promise<CrashDrillCounts> {
  const { rounds, seed, log, onPool = false } = drill;
  // Nothing on a pool is recycled.
  const phases = PHASES.filter((phase) => !onPool || phase !== "recycle");
  const byPhase = { acquire: 0, recycle: 0, rescue: 0, removal: 0 };
  const counts: CrashDrillCounts = { kills: 0, byPhase, byMode: {}, withChildren: 0, missed: 0, staleGitLocks: 0 };
  /** How many steps each kind of round is thought to take. It grows fast until a worker overshoots, then slowly. */
  const spans = new Map<string, number>();
  const overshotKinds = new Set<string>();
  let [started, attempts] = [0, 0];

  /** Answers whether the worker died in the phase that it aimed at. */
  async function kill(options: HostOptions, round: Round): Promise<boolean> {
    const { phase, mode, binding, owner, withChildren } = round;
    const kind = `${phase} ${mode} ${binding}`;
    const span = spans.get(kind) ?? FIRST_SPAN_STEPS;
    const delayMs = round.chance("at once", 2) ? 0 : 1 + pick([seed, owner, "delay"], 6);
    const input: WorkerInput = { ...round, options, step: pick([seed, owner, "step"], Math.ceil(span)), delayMs };
    const { lines, ending, stderr } = await runWorker("crash/worker.js", input);
    assert.equal(ending, "SIGKILL", stderr);
    const entered = lines.map((line) => line.split(" "));
    const at = entered.findIndex(([name]) => name === phase);
    assert.ok(at >= 0, `The worker never came to ${phase}: ${lines.join(", ")}.`);
    const overshot = entered[at + 1];
    spans.set(kind, overshot ? Number(overshot[1]) : span * (overshotKinds.has(kind) ? 1.02 : 1.4));
    if (overshot) {
      overshotKinds.add(kind);
      counts.missed++;
    } else {
      counts.byMode[mode] = (counts.byMode[mode] ?? 0) + 1;
      counts.withChildren += Number(withChildren);
      byPhase[phase]++;
      if (++counts.kills % 100 === 0) log?.(`${counts.kills} kills`);
    }
    return !overshot;
  }

  async function runLane(repo: RepositoryFixture): Promise<void> {
    await using volume = onPool ? await createTestPool() : undefined;
    const options: HostOptions = {
      ...hostOptionsOf(repo),
      ...(volume && { pool: { path: volume.path } }),
      bindings: {
        default: bindingOf(repo, { pool: onPool }),
        furnished: bindingOf(repo, { ...FURNISHED, pool: onPool }),
      },
    };
    let host: Host = await createHost(options);
    await writeFiles(repo.checkout, { ".env": "A=1\n" });
    const bystander = await host.acquire({ mode: "fresh" });
    await writeFiles(bystander.dir, { notes: "live\n" });

    async function play(index: number, round: Round): Promise<boolean> {
      if (round.chance("remote moves", 3)) await moveRemote(repo, index);
      if (round.phase === "acquire" && round.chance("warm", 3)) await host.warm({ mode: round.mode });
      const planted = round.phase === "acquire" ? undefined : await plant(await acquireWhole(host, round), round);
      await host.close();
      const isHit = await kill(options, round);
      if (round.withChildren) counts.staleGitLocks += await removeGitLocks(repo);
      host = await createHost(options);
      await recover(host, round);
      await assertSaved(host, repo, round, planted);
      await host.settled();
      await assertNothingLeft(repo, [bystander.dir], volume?.path);
      assert.equal(await readFile(join(bystander.dir, "notes"), "utf8"), "live\n");
      return isHit;
    }

    try {
      while (started < rounds) {
        const phase = phases[started++ % phases.length] ?? "acquire";
        for (let isHit = false; !isHit;) {
          const index = attempts++;
          const round = planRound(seed, index, phase);
          isHit = await play(index, round).catch((cause: unknown) => {
            started = rounds;
            throw new Error(`Seed ${seed}, ${JSON.stringify(round)}, in ${repo.root}: ${messageOf(cause)}`, { cause });
          });
        }
      }
    } finally {
      await host.close();
    }
  }

  await allFinished(Array.from({ length: LANES }, () => withRepository(runLane)));
  return counts;
}

/** Those under a rescue's own refs are Treelease's to deal with. */
async function removeGitLocks({ checkout }: RepositoryFixture): Promise<number> {
  const removed = await sh(
    checkout,
    "find .git -name '*.lock' ! -path '*/treelease/*' ! -path '*/worktrees/*' -print -delete",
  );
  return removed.split("\n").filter(Boolean).length;
}
