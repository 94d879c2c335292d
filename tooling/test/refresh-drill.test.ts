import { canTestPool } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { runRefreshDrill } from "../src/drills/refresh.js";

describe.skipIf(!(await canTestPool()))("the refresh drill", () => {
  it("leaks neither space nor quota groups in 40 refreshes without root", async () => {
    const counts = await runRefreshDrill({ rounds: 40, seed: 1 });
    expect(counts).toMatchObject({ refreshes: 40, leakedGroups: 0 });
    expect(counts.stale).toBeGreaterThan(0);
  });
});
