import { join } from "node:path";
import { createRepository, tempDir, writeFiles } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { DAY_MS, setUp } from "../harness.js";
import { lease, namesIn, read, rescuesIn } from "./world.js";

const RETENTION_MS = DAY_MS / 2;
const MODES = ["fresh", "work", "clone"];
const OUTCOMES = ["completed", "failed", "cancelled"];

const owners = fc.integer({ min: 0, max: 2 });
const steps = fc.oneof(
  { weight: 2, arbitrary: fc.record({ do: fc.constant("acquire"), who: owners }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant("write"), who: owners }) },
  {
    weight: 5,
    arbitrary: fc.record({
      do: fc.constant("report"),
      who: owners,
      as: fc.constantFrom(...OUTCOMES, "retrying", "running", "unconfirmed", "unknown", "throws"),
    }),
  },
  { weight: 5, arbitrary: fc.record({ do: fc.constant("reconcile") }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant("wait"), ms: fc.constantFrom(DAY_MS * 0.3, DAY_MS * 1.2) }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constantFrom("sweep", "restart", "other judge") }) },
);

/** What each report says of the execution and the Work, and whether the processes are gone. */
const STATUSES = {
  ...Object.fromEntries(OUTCOMES.map((outcome) => [outcome, [outcome, outcome]])),
  retrying: ["failed", "running"],
  running: ["running", "running", false],
  unconfirmed: ["completed", "completed", false],
  unknown: [undefined],
  throws: ["completed", "completed"],
};

/** The life cycle as the manual states it. A held workspace is `{ files, until?, wasUnknown?, isKept? }`. */
function judge(held, { mode, report, now, onUnsaved }) {
  if (report === "throws") return held;
  if (report === "running" || report === "unconfirmed" || (report === "retrying" && mode !== "fresh"))
    return { ...held, until: undefined, isKept: false };
  if (report !== "completed" && !held.isKept) {
    if (held.until === undefined || (held.wasUnknown && report !== "unknown"))
      return { ...held, until: now + RETENTION_MS, wasUnknown: report === "unknown" };
    if (now < held.until) return held;
  }
  return onUnsaved === "keep" && held.files.length > 0 ? { ...held, isKept: true } : undefined;
}

async function play(repo, onUnsaved, script) {
  const config = { onUnsaved, retainFailedSeconds: RETENTION_MS / 1000 };
  const world = await setUp({ repo: { ...repo, stateDir: await tempDir() }, config });
  const names = MODES.map((mode) => `${mode}-${world.stateDir.slice(-6)}`);
  const [held, reports, workspaces, rescued] = [[], [], [], []];
  const status = async (owner) => {
    if (reports[names.indexOf(owner.workId)] === "throws") throw new Error("The database is away.");
    return world.judge.status(owner);
  };
  let now = 0;

  for (const [index, step] of [...MODES.map((_, who) => ({ do: "acquire", who })), ...script].entries()) {
    const { who } = step;
    if (step.do === "acquire") {
      const next = await lease(world, MODES[who], names[who]);
      expect(next.dir === workspaces[who]?.dir).toBe(held[who] !== undefined);
      [workspaces[who], reports[who], held[who]] = [next, "running", { files: held[who]?.files ?? [] }];
    } else if (step.do === "write" && held[who]) {
      await writeFiles(workspaces[who].dir, { [`note-${index}`]: `${index}` });
      held[who].files.push(index);
    } else if (step.do === "report") {
      reports[who] = step.as;
      world.setStatus(workspaces[who].owner, ...STATUSES[step.as]);
    } else if (step.do === "wait") {
      now += step.ms;
      world.advance(step.ms);
    } else if (step.do === "restart") world.restart();
    else if (step.do === "other judge") await world.reconcile({ statusId: "other", status: async () => undefined });
    else if (step.do === "reconcile" || step.do === "sweep") {
      await world[step.do]({ status });
      for (const [at, mode] of MODES.entries()) {
        const [before, report] = [held[at], reports[at]];
        if (!before) continue;
        // Files bear the real time, so every folder is idle once the test's clock is a day ahead.
        const isSpare = OUTCOMES.includes(report) || (report === "unknown" && now >= DAY_MS);
        if (step.do === "reconcile") held[at] = judge(before, { mode, report, now, onUnsaved });
        else if (isSpare && before.files.length === 0) held[at] = undefined;
        if (!held[at] && before.files.length > 0) rescued.push(before.files);
      }
    }

    const leases = await world.leases();
    for (const [at, { ref, dir }] of workspaces.entries()) {
      const [model, real] = [held[at], leases.find((found) => found.ref === ref)];
      const expected = model && (model.isKept ? "kept" : model.until === undefined ? "active" : "retained");
      expect(real && (real.kept ? "kept" : real.state)).toBe(expected);
      expect(await pathExists(dir)).toBe(model !== undefined);
      for (const file of model?.files ?? []) expect(await read(dir, `note-${file}`)).toBe(`${file}`);
    }
  }
  const found = await Promise.all((await rescuesIn(world)).map(({ dir }) => namesIn(join(dir, "files"))));
  const sorted = (lists) => lists.map((list) => list.sort().join()).sort();
  expect(sorted(found)).toEqual(sorted(rescued.map((files) => files.map((file) => `note-${file}`))));
}

it("follows the model of a lease's life through any order of events", { timeout: 600_000 }, async () => {
  const repo = await createRepository();
  const script = fc.array(steps, { minLength: 25, maxLength: 50 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("rescue", "keep"), script, (onUnsaved, events) => play(repo, onUnsaved, events)),
    {
      ...(process.env.TREELEASE_TEST_ALL ? { numRuns: 100 } : { numRuns: 10, seed: 2027 }),
      plugins: [fc.interruptAfterTimeLimit(500_000)],
    },
  );
});
