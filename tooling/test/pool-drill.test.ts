import { canTestPool } from "@treelease/fixtures";
import { expect, test } from "vitest";
import { runPoolDrill } from "../src/drills/pool.js";

test.skipIf(!(await canTestPool()))("kills amid reservations and deletions harm nothing and leak nothing", async () => {
  const counts = await runPoolDrill({ rounds: 3, seed: 1 });
  expect(counts.kills).toBe(9);
  expect(counts.reservations).toBeGreaterThan(8);
  expect(counts.deletions).toBeGreaterThan(0);
});
