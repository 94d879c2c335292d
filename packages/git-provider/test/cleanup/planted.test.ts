import { join } from "node:path";
import { openPool } from "@treelease/btrfs-pool";
import {
  addSubmodule,
  canTest,
  canTestPool,
  createTestPool,
  git,
  holdsContent,
  PLANTERS,
  type Planter,
  PRINT_STATE,
  sh,
} from "@treelease/fixtures";
import { mapConcurrently, pathExists } from "@treelease/system";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY_MS, setUp } from "../harness.js";
import { lease, restore } from "./world.js";

const [hasLfs, hasPool] = [await canTest("git-lfs", () => git("/", "lfs", "version")), await canTestPool()];
await git("/", "config", "--global", "protocol.file.allow", "always");

/** Takes planted workspaces of one repository, and a clean twin, through every kind of cleanup, and brings them back. */
async function plantAndCleanUp(mode, planters: [string, Planter][], { onPool = false } = {}) {
  const world = await setUp(onPool ? await poolOptions() : {});
  if (planters.some(([, { needs }]) => needs === "submodule")) await addSubmodule(world);
  const twin = await lease(world, mode, "twin");
  await world.finish(twin.owner, "failed");
  const planted = await mapConcurrently([...planters.entries()], 3, async ([index, [name, planter]]) => {
    const content = `planted-${index}-7f3a`;
    const workspace = await lease(world, mode, `w${index}`);
    await planter.plant(workspace.dir, content);
    expect(await world.finish(workspace.owner, "failed"), name).toMatchObject({ fate: "retained" });
    return { ...workspace, name, planter, content, state: await sh(workspace.dir, PRINT_STATE) };
  });

  expect((await world.sweep()).removed.map(({ ref }) => ref)).toEqual([twin.ref]);
  expect(await pathExists(twin.dir)).toBe(false);
  world.advance(DAY_MS + 1000);
  const fates = new Map((await world.reconcile()).map((fate) => [fate.ref, fate]));
  await world.sweep();
  await sh(world.checkout, "git gc -q --prune=now; git fsck");

  await mapConcurrently(planted, 3, async ({ ref, dir, name, planter, content, state }) => {
    const { fate, rescueId, detail } = fates.get(ref);
    expect(fate, `${name}: ${detail}`).toBe(planter.keepsWorkspace ? "kept" : "removed");
    if (fate === "kept") return expect(await holdsContent(content, dir), name).toBe(true);
    expect(await pathExists(dir), name).toBe(false);
    // Commits on a clone's own branch go to that branch in the checkout.
    if (planter.needs === "lfs") return expect(await holdsContent(content, world.checkout), name).toBe(true);
    const restored = await restore(world, rescueId);
    expect(await sh(restored.dir, PRINT_STATE), name).toBe(state);
    const places = mode === "clone" ? [] : [join(world.checkout, ".git")];
    expect(await holdsContent(content, restored.dir, ...places), name).toBe(true);
  });
}

async function poolOptions() {
  const volume = await createTestPool();
  const pool = await openPool(volume);
  onTestFinished(async () => {
    await pool.close();
    await volume.dispose();
  });
  return { config: { pool: true }, provider: { pool: async () => pool } };
}

describe.each(["fresh", "clone"])("work planted in a %s workspace", (mode) => {
  const all = Object.entries<Planter>(PLANTERS).filter(([, { cloneOnly }]) => mode === "clone" || !cloneOnly);
  // A worktree's settings are the repository's, and would reach the other workspaces.
  const isAlone = ({ changesSettings, needs }: Planter) => needs === "lfs" || (changesSettings && mode === "fresh");
  const together = (needs) => all.filter(([, planter]) => !isAlone(planter) && planter.needs === needs);

  it("comes back whole from files, the index, commits and paused operations", { timeout: 400_000 }, () =>
    plantAndCleanUp(mode, together(undefined)),
  );

  it("comes back whole from submodules", () =>
    plantAndCleanUp(mode, [...together("submodule"), ["an edit beside a clean submodule", PLANTERS["an edit"]]]));

  for (const [name, planter] of all.filter(([, planter]) => isAlone(planter))) {
    it.skipIf(planter.needs === "lfs" && !hasLfs)(`survives as ${name}`, async () => {
      if (planter.needs === "lfs") {
        await git("/", "lfs", "install", "--skip-repo");
        onTestFinished(async () => void (await git("/", "lfs", "uninstall", "--skip-repo")));
      }
      await plantAndCleanUp(mode, [[name, planter]]);
    });
  }

  // The pool changes how a tree is made and deleted, not how it is read: it gets a sample, unless TREELEASE_TEST_ALL is set.
  it.skipIf(!hasPool)("comes back whole from the pool", { timeout: 400_000 }, () => {
    const sample = together(undefined).filter((_, index) => process.env.TREELEASE_TEST_ALL || index % 6 === 0);
    return plantAndCleanUp(mode, sample, { onPool: true });
  });
});
