import assert from "node:assert/strict";
import { watch } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { ConformanceOptions } from "./api.js";
import { assertFate, type Bench, type Checks, FAILED, NEIGHBOUR, quote } from "./bench.js";

export function durabilityChecks({ layout }: ConformanceOptions): Checks {
  return {
    async "a crash in the middle of an acquisition leaves a lease that reconcile finds"(bench) {
      // Putting the state back as it was during setup leaves what a crash then would have left.
      const copy = join(bench.dir, "state-during-setup");
      bench.settings.setup = `cp -pRP ${quote(bench.stateDir)} ${quote(copy)}; test -d ${quote(copy)}`;
      const resource = await bench.acquire();
      await bench.restart(async () => {
        await rm(bench.stateDir, { recursive: true });
        await rename(copy, bench.stateDir);
      });
      bench.status = FAILED;
      assertFate(await bench.reconcile(), resource, "retained", "removed", "released", "kept");
    },
    // Only inotify orders the events of two folders.
    ...(layout &&
      process.platform === "linux" && {
        "the lease is written before its workspace appears": (bench) => checkWriteOrder(bench, layout),
      }),
  };
}

async function checkWriteOrder(bench: Bench, layout: NonNullable<ConformanceOptions["layout"]>): Promise<void> {
  const [ledger, workspaces] = [join(bench.stateDir, layout.ledger), join(bench.stateDir, layout.workspaces)];
  // The first acquisition makes the two folders.
  await bench.acquire(NEIGHBOUR);
  const written: string[] = [];
  const watchers = [ledger, workspaces].map((dir) => watch(dir, (_event, name) => written.push(join(dir, name ?? ""))));
  try {
    const { dir } = await bench.acquire();
    const top = join(workspaces, relative(workspaces, dir).split("/", 1).join());
    for (let waitedMs = 0; !written.includes(top) && waitedMs < 5000; waitedMs += 10) await delay(10);
    assert(written.includes(top), `The workspace did not appear in ${layout.workspaces}.`);
    const before = written.slice(0, written.indexOf(top));
    assert(
      before.some((path) => path.startsWith(`${ledger}/`)),
      "The workspace appeared before anything was written to the ledger.",
    );
  } finally {
    for (const watcher of watchers) watcher.close();
  }
}
