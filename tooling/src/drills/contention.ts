import assert from "node:assert/strict";
import { createHost } from "@treelease/host";
import { allFinished, sleep } from "@treelease/system";
import type { WorkerInput } from "./contention/worker.js";
import { assertNothingLeft, bindingOf, type DrillOptions, moveRemote, runWorker, withRepository } from "./drill.js";

export interface ContentionDrillCounts {
  processes: number;
  owners: number;
  acquisitions: number;
  /** Those that got a directory of their own. The rest shared the checkout. */
  workspaces: number;
  remoteMoves: number;
}

const PROCESSES = 8;
const OWNERS_EACH = 8;
const MOVE_EVERY_MS = 100;

/**
 * Has 64 owners in 8 processes acquire, work and finish `rounds` times on one repository, in all modes, while its remote
 * moves and spares are refilled. Nothing may fail, be stale or be given to two owners. A violation throws.
 */
export function runContentionDrill({ rounds, seed }: DrillOptions): Promise<ContentionDrillCounts> {
  return withRepository(async (repo) => {
    const bindings = { default: bindingOf(repo, { warm: { spares: 4, idleSeconds: 0.05 } }) };
    const options = { stateDir: repo.stateDir, bindings, maintenance: { reconcileSeconds: 1 } };
    let [isOver, remoteMoves] = [false, 0];
    const move = async (): Promise<void> => {
      for (; !isOver; await sleep(MOVE_EVERY_MS)) await moveRemote(repo, remoteMoves++);
    };
    const work = Array.from({ length: PROCESSES }, (_, worker) => {
      const names = Array.from({ length: OWNERS_EACH }, (_, owner) => `owner-${worker}-${owner}`);
      return runWorker("contention/worker.js", {
        options,
        remote: repo.remote,
        names,
        rounds,
        seed,
      } satisfies WorkerInput);
    });
    const [results] = await allFinished([
      allFinished(work).finally(() => {
        isOver = true;
      }),
      move(),
    ]);

    for (const { ending, stderr } of results) assert.equal(ending, "0", stderr);
    const dirs = results.flatMap(({ lines }) => lines);
    assert.equal(new Set(dirs).size, dirs.length, "A directory was given to two owners.");
    await using host = await createHost({ ...options, background: false });
    assert.deepEqual(await host.reconcile(), { leases: [], failures: [] });
    await assertNothingLeft(repo, []);
    const owners = PROCESSES * OWNERS_EACH;
    return { processes: PROCESSES, owners, acquisitions: owners * rounds, workspaces: dirs.length, remoteMoves };
  });
}
