import { expect, it } from "vitest";
import { Coalescer } from "../src/index.js";

it.each([
  [false, [1, 2, 2, 3]],
  [true, [1, 1, 1, 2]],
])("lets a request join a run that has begun only with joinsRunning (%s)", async (joinsRunning, expected) => {
  const coalescer = new Coalescer({ joinsRunning });
  const [begun, gate] = [Promise.withResolvers(), Promise.withResolvers()];
  let runs = 0;
  const ask = () =>
    coalescer.join("key", undefined, async () => {
      const run = ++runs;
      begun.resolve(undefined);
      await gate.promise;
      return run;
    });
  const first = ask();
  await begun.promise;
  const during = [ask(), ask()];
  gate.resolve(undefined);
  expect([...(await Promise.all([first, ...during])), await ask()]).toEqual(expected);
});
