import { sleep } from "@treelease/system";
import { expect, test } from "vitest";
import { inWave } from "../src/kernel/waves.js";

test("calls that wait for a commit leave a thread free, and a stuck or failing one holds up no other", async () => {
  let [running, most, unstick] = [0, 0, () => {}];
  const stuck = inWave(() => new Promise((resolve) => (unstick = resolve)));
  const calls = Array.from({ length: 6 }, (_, n) =>
    inWave(async () => {
      most = Math.max(most, ++running);
      await sleep(2);
      running--;
      if (n === 0) throw new Error("refused");
    }),
  );
  expect((await Promise.allSettled(calls)).filter(({ status }) => status === "fulfilled")).toHaveLength(5);
  expect(most).toBe((Number(process.env.UV_THREADPOOL_SIZE) || 4) - 2);
  unstick();
  await stuck;
});
