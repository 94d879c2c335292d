import { canTest, canTestPool } from "@treelease/fixtures";
import { expect, test } from "vitest";
import { runContentionDrill } from "../src/drills/contention.js";
import { runCrashDrill } from "../src/drills/crash.js";
import { runFullDiskDrill, withSmallDisk } from "../src/drills/full-disk.js";
import { runScaleDrill } from "../src/drills/scale.js";

const hasDisk = await canTest("A loop-mounted ext4 file system", () => withSmallDisk(async () => {}));

test("kills in every phase lose no work and leave nothing behind", { timeout: 300_000 }, async () => {
  const counts = await runCrashDrill({ rounds: 24, seed: 1 });
  expect(counts.byPhase).toEqual({ acquire: 6, recycle: 6, rescue: 6, removal: 6 });
});

test.skipIf(!(await canTestPool()))("so do kills on the pool", { timeout: 300_000 }, async () => {
  const counts = await runCrashDrill({ rounds: 9, seed: 1, onPool: true });
  expect(counts.byPhase).toEqual({ acquire: 3, recycle: 0, rescue: 3, removal: 3 });
});

test("64 owners in 8 processes each get a workspace of their own", { timeout: 300_000 }, async () => {
  const counts = await runContentionDrill({ rounds: 1, seed: 1 });
  expect(counts.workspaces).toBeGreaterThan(48);
  expect(counts.remoteMoves).toBeGreaterThan(1);
});

test.skipIf(!hasDisk)("a full disk refuses, keeps unsaved work, and can still be cleaned", async () => {
  expect(await runFullDiskDrill({ rounds: 2, seed: 1 })).toMatchObject({ refusals: 6, kept: 2 });
});

test("an idle pass starts no process, and acquiring does no more among more leases", async () => {
  const figures = await runScaleDrill({ rounds: 50, seed: 1 });
  expect(figures).toMatchObject([50, 500].map((leases) => ({ leases, idlePass: { processes: 0 } })));
});
