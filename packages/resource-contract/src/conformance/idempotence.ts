import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { assertSameLease, type Checks, exists, NEIGHBOUR, OWNER } from "./bench.js";

export const idempotenceChecks: Checks = {
  async "acquiring again gives the same lease with its files, also after a restart"(bench) {
    const first = await bench.acquire();
    await writeFile(join(first.dir, "note"), "work");
    assertSameLease(await bench.acquire(), first, "Acquiring again");
    await bench.restart();
    assertSameLease(await bench.acquire(), first, "Acquiring after a restart");
    assert(await exists(join(first.dir, "note")), "Acquiring again lost a file.");
  },

  async "one owner's acquisitions at the same moment share one lease and one setup"(bench) {
    const setups = bench.countSetups();
    const attempts = [bench.acquire(), bench.acquire(), bench.acquire()] as const;
    await Promise.allSettled(attempts);
    const [first, ...others] = await Promise.all(attempts);
    for (const other of others) assertSameLease(other, first, "A simultaneous acquisition");
    assert.equal(await setups(), 1, "Setup must run once.");
  },

  async "different owners get different workspaces"(bench) {
    const first = await bench.acquire();
    const retry = await bench.acquire({ ...OWNER, executionId: "execution-c" });
    if (bench.ownedBy === "work") assertSameLease(retry, first, "The work's next execution");
    for (const other of [await bench.acquire(NEIGHBOUR), ...(bench.ownedBy === "work" ? [] : [retry])]) {
      assert(other.ref !== first.ref && other.dir !== first.dir, "Two owners share a ref or a dir.");
    }
  },
};
