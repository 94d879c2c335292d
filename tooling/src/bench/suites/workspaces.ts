import { monitorEventLoopDelay } from "node:perf_hooks";
import { removeTree } from "@treelease/system";
import { fetchAndAddWorktree, measurePlainGit, removeWorktree } from "../baselines.js";
import { acquireBy, finishAndSettle, measureWithSpare } from "../lease-trial.js";
import { measure, measureCall, timingOf } from "../measure.js";
import { alone, faster, figure, ms, peakMemory, type Row, relative } from "../report.js";
import { firstStatus, hostFor, type Subject } from "../subject.js";

const HOUR_MS = 3_600_000;

/** Baseline: `git fetch`, then `git worktree add --detach`. */
export async function* workspaces(subject: Subject): AsyncGenerator<Row> {
  const plain = await measurePlainGit(subject);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  let aheadMs = 0;
  await using host = await hostFor(subject, {}, { now: () => Date.now() + aheadMs });
  delay.enable();
  for (const mode of ["fresh", "work"]) {
    const { first, total } = await measureWithSpare(subject, host, { mode });
    yield faster(`\`${mode}\`, spare ready, through the first status`, total, plain.total);
    yield faster(`\`${mode}\`, spare ready, to the return of acquire`, first, plain.first);
  }

  const cycle = { before: subject.advance, flush: false };
  const plainCycle = await measure(subject.rounds, {
    ...cycle,
    run: () => fetchAndAddWorktree(subject),
    next: (dir) => firstStatus(dir).then(() => removeWorktree(subject, dir)),
  });
  const ourCycle = await measure(subject.rounds, {
    ...cycle,
    run: () => acquireBy(host, ["spare", "recycled"], { mode: "fresh" }),
    next: (workspace) => firstStatus(workspace.dir).then(() => finishAndSettle(host, workspace)),
  });
  yield faster("Whole cycles back to back", ourCycle.total, plainCycle.total);

  // A large spare is walked for tampering only once it has stood for a while.
  aheadMs = HOUR_MS;
  yield faster(
    "`fresh`, spare an hour old, to the return of acquire",
    (await measureWithSpare(subject, host, { mode: "fresh" })).first,
    plain.first,
  );

  const held = await acquireBy(host, ["spare", "recycled"], { mode: "fresh" });
  const broker = host.bind(held.owner);
  yield alone("Acquiring again", await measureCall(50, async () => broker?.acquire({ mode: "fresh" })));
  yield alone("`lookup`", await measureCall(50, async () => broker?.lookup(held.ref)));
  await finishAndSettle(host, held);

  yield* withoutSpare(subject, plain.first);
  delay.disable();
  yield figure(
    "Event-loop delay: 99th percentile, and longest",
    `${ms(delay.percentile(99) / 1e6)}, ${ms(delay.max / 1e6)}`,
  );
  yield peakMemory();
}

async function* withoutSpare(subject: Subject, baseline: Parameters<typeof relative>[2]): AsyncGenerator<Row> {
  const refills: number[] = [];
  let host = await hostFor(subject);
  const cold = await measure(subject.rounds, {
    before: subject.advance,
    run: () => acquireBy(host, ["checkout"], { mode: "fresh" }),
    async after(workspace) {
      host.on((event) => event.type === "spare_ready" && void refills.push(event.durationMs));
      if (refills.length < 3) await host.warm();
      await finishAndSettle(host, workspace);
      await host.close();
      await removeTree(host.stateDir, { within: subject.root });
      host = await hostFor(subject);
    },
  });
  await host.close();
  yield relative("No spare yet", cold.first, baseline);
  yield alone("A refill, in the background", timingOf(refills));
}
