import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import type { ConformanceOptions } from "./api.js";
import {
  assertFate,
  type Bench,
  type Checks,
  COMPLETED,
  exists,
  FAILED,
  NEIGHBOUR,
  RUNNING,
  refusalOf,
} from "./bench.js";

export function reconcileChecks({ obstruct }: ConformanceOptions): Checks {
  return {
    async "reconcile removes a completed owner's workspace after a restart, once, and no other"(bench) {
      const [resource, neighbour] = [await bench.acquire(), await bench.acquire(NEIGHBOUR)];
      await bench.restart();
      bench.status = COMPLETED;
      assertFate(await bench.reconcile(), resource, "removed");
      assert(!(await exists(resource.dir)), "The workspace was reported as removed, and is still there.");
      assert.deepEqual(await bench.reconcile(), [], "A second pass must find nothing to do.");
      assert(await exists(neighbour.dir), "A live owner's workspace was removed.");
      await refusalOf(bench.lookup(resource.ref), "resource_not_found", "Lookup of a removed lease");
    },

    async "reconcile leaves a lease alone until its own judge says that the owner is done"(bench) {
      const { dir } = await bench.acquire();
      const live: Record<string, Bench["status"]> = {
        "is running": RUNNING,
        "has processes that are not confirmed gone": { ...COMPLETED, excluded: false },
        "has a status that cannot be read": new Error("The runtime's records are away."),
        ...(bench.ownedBy === "work" && { "has work that goes on": { ...COMPLETED, work: "running" } }),
      };
      for (const [state, status] of Object.entries(live)) {
        bench.status = status;
        assert.deepEqual(await bench.reconcile(), [], `An owner that ${state} is live.`);
      }
      bench.status = COMPLETED;
      assert.deepEqual(await bench.reconcile("another-judge"), [], "Another judge's word was taken.");
      assert(await exists(dir), "A live owner's workspace was removed.");
    },

    async "reconcile retains the workspace of an owner that is unknown or has failed"(bench) {
      const resource = await bench.acquire();
      for (const status of [undefined, FAILED, FAILED]) {
        bench.status = status;
        assertFate(await bench.reconcile(), resource, "retained");
        assert(await exists(resource.dir), "A workspace was removed within its retention.");
        await bench.restart();
      }
    },

    async "retention ends on time, however often the provider restarts"(bench) {
      bench.settings.retainSeconds = 1;
      const resource = await bench.acquire();
      bench.status = FAILED;
      for (let pass = 0; pass < 12 && (await exists(resource.dir)); pass++) {
        if (pass > 0) await bench.restart(() => delay(400));
        await bench.reconcile();
      }
      assert(!(await exists(resource.dir)), "A retention of one second had not ended after four.");
    },

    ...(obstruct && {
      async "reconcile reports a failed cleanup, and tries again after a restart"(bench) {
        const resource = await bench.acquire();
        const clear = await obstruct(resource);
        bench.status = COMPLETED;
        assertFate(await bench.reconcile().finally(clear), resource, "cleanup_failed", "kept");
        await bench.restart();
        assertFate(await bench.reconcile(), resource, "removed");
        assert(!(await exists(resource.dir)), "The workspace was reported as removed, and is still there.");
      },
    }),
  };
}
