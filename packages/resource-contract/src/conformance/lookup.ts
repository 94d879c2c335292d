import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { assertSameLease, type Checks, exists, NEIGHBOUR, OWNER, refusalOf } from "./bench.js";

export const lookupChecks: Checks = {
  async "lookup finds a lease after a restart, and runs no setup"(bench) {
    const resource = await bench.acquire();
    await bench.restart();
    const setups = bench.countSetups();
    assertSameLease(await bench.lookup(resource.ref), resource, "Lookup");
    assert.equal(await setups(), 0, "Lookup ran setup.");
  },

  async "lookup refuses other owners, and refs that were never given"(bench) {
    const { ref } = await bench.acquire();
    const strangers = [NEIGHBOUR, { ...OWNER, scopeId: "scope-b" }];
    if (bench.ownedBy === "execution") strangers.push({ ...OWNER, executionId: "execution-c" });
    for (const stranger of strangers) {
      await refusalOf(bench.lookup(ref, stranger), "resource_not_found", `Lookup by ${JSON.stringify(stranger)}`);
    }
    for (const unknown of [`${ref}0`, `../${ref}`]) {
      await refusalOf(bench.lookup(unknown), "resource_not_found", `Lookup of ${unknown}`);
    }
  },

  async "lookup does not make a missing workspace again"(bench) {
    const { ref, dir } = await bench.acquire();
    await rm(dir, { recursive: true });
    await Promise.allSettled([bench.lookup(ref)]);
    assert(!(await exists(dir)), "Lookup made the workspace.");
  },
};
