import assert from "node:assert/strict";
import type { Resource } from "../resource.js";
import { assertFate, assertSameLease, type Bench, type Checks, exists, FAILED, refusalOf } from "./bench.js";

export const setupChecks: Checks = {
  async "a failed setup throws resource_setup with a workspace that is retained"(bench) {
    const resource = await failSetup(bench);
    assert(await exists(resource.dir), "The workspace of a failed setup is gone.");
    bench.status = FAILED;
    assertFate(await bench.reconcile(), resource, "retained");
    assert(await exists(resource.dir), "The workspace of a failed setup was removed within its retention.");
  },

  async "acquiring again after a failed setup runs it again, in the same workspace"(bench) {
    const resource = await failSetup(bench);
    await refusalOf(bench.acquire(), "resource_setup", "Acquiring again with the same failing setup");
    const setups = bench.countSetups();
    assertSameLease(await bench.acquire(), resource, "Acquiring after a failed setup");
    assert.equal(await setups(), 1, "The mended setup must run once.");
  },
};

async function failSetup(bench: Bench): Promise<Resource> {
  bench.settings.setup = "exit 3";
  const { resource } = await refusalOf(bench.acquire(), "resource_setup", "Acquiring with a failing setup");
  assert(resource, "resource_setup must carry the resource.");
  return resource;
}
