import { expect, it } from "vitest";
import { allFinished, mapConcurrently, sleep, untilAborted } from "../src/index.js";

it("maps in order, with no more than the limit running", async () => {
  let [running, most] = [0, 0];
  const results = await mapConcurrently([9, 1, 5, 2], 2, async (durationMs) => {
    most = Math.max(most, ++running);
    await sleep(durationMs);
    running--;
    return durationMs;
  });
  expect([results, most]).toEqual([[9, 1, 5, 2], 2]);
});

it("starts nothing after a failure, and throws only when the rest have ended", async () => {
  const ended = [];
  const task = async (name) => {
    if (name === "bad") throw new Error("failed");
    await sleep(10);
    ended.push(name);
  };
  await expect(mapConcurrently(["a", "bad", "b"], 2, task)).rejects.toThrow("failed");
  await expect(allFinished([task("bad"), task("c")])).rejects.toThrow("failed");
  expect(ended).toEqual(["a", "c"]);
});

it("stops waiting on an abort", async () => {
  await expect(sleep(600_000, AbortSignal.timeout(1))).rejects.toMatchObject({ reason: "aborted" });
  await expect(untilAborted(new Promise(() => {}), AbortSignal.timeout(1))).rejects.toMatchObject({
    reason: "aborted",
  });
});
