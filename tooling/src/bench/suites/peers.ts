import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { canTestPool, createTestPool, git, sh } from "@treelease/fixtures";
import { randomId } from "@treelease/system";
import { removeWorktree } from "../baselines.js";
import { measureWithSpare } from "../lease-trial.js";
import { measure } from "../measure.js";
import { faster, type Row } from "../report.js";
import { createSnapshotSource } from "../snapshot-source.js";
import { firstStatus, hostFor, type Subject } from "../subject.js";

interface Sandcastle {
  createWorktree(options: {
    cwd: string;
    branchStrategy: { type: "branch"; branch: string };
  }): Promise<{ worktreePath: string }>;
}

/** Neither peer fetches, so neither do we. Each row ends with the first status in a new workspace. */
export async function* peers(
  subject: Subject,
  { peers: folder = "", rift }: { peers?: string | undefined; rift?: string | undefined },
): AsyncGenerator<Row> {
  const modules = resolve(folder, "node_modules");
  const request = { mode: "work", fetch: "never" } as const;
  const sandcastle: Sandcastle = await import(pathToFileURL(join(modules, "@ai-hero/sandcastle/dist/index.js")).href);
  const theirs = await measure(subject.rounds, {
    run: () =>
      sandcastle.createWorktree({ cwd: subject.checkout, branchStrategy: { type: "branch", branch: randomId() } }),
    next: ({ worktreePath }) => firstStatus(worktreePath),
    after: ({ worktreePath }) => removeWorktree(subject, worktreePath),
  });
  await using host = await hostFor(subject);
  yield faster(
    "Against sandcastle's `createWorktree`",
    (await measureWithSpare(subject, host, request, { before: () => host.warm() })).total,
    theirs.total,
  );
  if (!(await canTestPool())) return;

  await using bare = await createSnapshotSource(subject);
  const command = rift ?? join(modules, "rift-snapshot/prebuilds/linux-x64/rift");
  const runRift = (args: string) =>
    sh(bare.source, `${command} ${args}`, { HOME: bare.home, XDG_DATA_HOME: bare.home });
  await runRift("init --here");
  await git(bare.source, "status");
  const snapshots = await measure(subject.rounds, { run: () => runRift("create --copy-all"), next: firstStatus });
  await using volume = await createTestPool();
  await using pooled = await hostFor(
    subject,
    { pool: true },
    { stateDir: volume.stateDir, pool: { path: volume.path } },
  );
  const ours = await measureWithSpare(subject, pooled, { ...request, mode: "fresh" }, { before: () => pooled.warm() });
  yield faster("On Btrfs, against `rift create --copy-all`", ours.total, snapshots.total);
}
