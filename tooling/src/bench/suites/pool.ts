import { stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createTestPool, exec, git } from "@treelease/fixtures";
import type { Host, Workspace } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import { mapConcurrently, randomId, sleep } from "@treelease/system";
import { addWorktree, removeWorktree } from "../baselines.js";
import { acquireBy, finishAndSettle, measureWithSpare, unfetchedTrial } from "../lease-trial.js";
import { measure, measureInTurns } from "../measure.js";
import { faster, figure, type Row, relative } from "../report.js";
import { allocatedBytes, createSnapshotSource } from "../snapshot-source.js";
import { firstStatus, hostFor, type Subject } from "../subject.js";

const BURST = Array.from({ length: 32 }, (_, index) => index);
const FRESH = { mode: "fresh" };

/** It needs root, to make a pool. */
export async function* pool(subject: Subject): AsyncGenerator<Row> {
  await using volume = await createTestPool();
  const options = { stateDir: volume.stateDir, pool: { path: volume.path } };
  {
    await using host = await hostFor(subject, { pool: true }, options);
    yield* withSpare(subject, host, volume.path);
  }
  await using host = await hostFor(subject, { pool: true, warm: { spares: 0 } }, options);
  await host.warm();
  yield* allocation(subject, host);
  yield* burst(subject, host);
}

async function* withSpare(subject: Subject, host: Host, poolPath: string): AsyncGenerator<Row> {
  await using bare = await createSnapshotSource(subject);
  const timings = await measureInTurns(subject.rounds, unfetchedTrial(subject, host, "fresh"), {
    async run() {
      const dir = join(bare.path, randomId());
      await exec("/", "btrfs", ["subvolume", "snapshot", bare.source, dir]);
      return dir;
    },
    next: firstStatus,
  });
  yield faster('Spare ready, `fetch: "never"`, through the first status, against a bare snapshot', ...timings);

  const usual = await measureWithSpare(subject, host, FRESH);
  const big = join(poolPath, "big");
  let writing: Promise<unknown> = Promise.resolve();
  const busy = await measureWithSpare(subject, host, FRESH, {
    flush: false,
    async before() {
      await host.warm().then(() => subject.advance());
      writing = exec("/", "dd", ["if=/dev/zero", `of=${big}`, "bs=1M", "count=1024", "conv=fsync", "status=none"]);
      await sleep(200);
    },
    async after(workspace) {
      await writing.then(() => exec("/", "rm", [big]));
      await finishAndSettle(host, workspace);
    },
  });
  yield relative("Spare ready, while a gigabyte is written to the pool, against the usual", busy.first, usual.first);
}

async function* allocation(subject: Subject, host: Host): AsyncGenerator<Row> {
  const before = await allocatedBytes(host);
  const held: Workspace[] = [];
  let indexBytes = 0;
  for (let count = 0; count < 8; count++) {
    const workspace = await acquireBy(host, ["snapshot"], { ...FRESH, fetch: "never" });
    await firstStatus(workspace.dir);
    indexBytes += (await stat(await git(workspace.dir, "rev-parse", "--path-format=absolute", "--git-path", "index")))
      .size;
    held.push(workspace);
  }
  const each = ((await allocatedBytes(host)) - before + indexBytes) / held.length;
  const checkout = Number.parseInt(await exec(subject.checkout, "du", ["-sk", "--exclude=.git"]), 10) * 1024;
  yield figure(
    "Space for one more workspace, its index included",
    formatBytes(each),
    formatBytes(checkout),
    `${((each / checkout) * 100).toFixed(2)}%`,
  );
  for (const workspace of held) await finishAndSettle(host, workspace);
}

async function* burst(subject: Subject, host: Host): AsyncGenerator<Row> {
  // Plain git gets one fetch and a job for each core: with all 32 at once it is slower, and trips over its own registrations.
  const each = <T>(items: readonly T[], run: (item: T) => Promise<unknown>) =>
    mapConcurrently(items, availableParallelism(), run);
  const plain = await measure(Math.ceil(subject.rounds / 7), {
    before: subject.advance,
    async run() {
      await git(subject.checkout, "fetch", "-q");
      return mapConcurrently(BURST, availableParallelism(), () =>
        addWorktree(subject).catch(() => addWorktree(subject)),
      );
    },
    next: (dirs) => each(dirs, firstStatus),
    after: (dirs) => each(dirs, (dir) => removeWorktree(subject, dir).catch(() => {})),
  });
  const ours = await measure(Math.ceil(subject.rounds / 4), {
    before: () => host.warm().then(() => subject.advance()),
    run: () => Promise.all(BURST.map(() => acquireBy(host, ["snapshot"], FRESH))),
    next: (held) => each(held, ({ dir }) => firstStatus(dir)),
    async after(held) {
      for (const workspace of held) await finishAndSettle(host, workspace);
    },
  });
  yield faster("32 at once, no spare, to the return of acquire", ours.first, plain.first);
  yield faster("32 at once, no spare, through each first status", ours.total, plain.total);
}
