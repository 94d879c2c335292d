import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { canTestPool, createTestPool, git, sh } from "@treelease/fixtures";
import type { Host } from "@treelease/host";
import { randomId } from "@treelease/system";
import { removeWorktree } from "../baselines.js";
import { unfetchedTrial } from "../lease-trial.js";
import { measureInTurns } from "../measure.js";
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
  const sandcastle: Sandcastle = await import(pathToFileURL(join(modules, "@ai-hero/sandcastle/dist/index.js")).href);
  await using host = await hostFor(subject);
  const worktrees = await measureInTurns(subject.rounds, unfetchedTrial(subject, host, "work"), {
    run: () =>
      sandcastle.createWorktree({ cwd: subject.checkout, branchStrategy: { type: "branch", branch: randomId() } }),
    next: ({ worktreePath }) => firstStatus(worktreePath),
    after: ({ worktreePath }) => removeWorktree(subject, worktreePath),
  });
  yield faster("Against sandcastle's `createWorktree`", ...worktrees);
  if (!(await canTestPool())) return;

  await using bare = await createSnapshotSource(subject);
  const command = rift ?? join(modules, "rift-snapshot/prebuilds/linux-x64/rift");
  const runRift = (args: string) =>
    sh(bare.source, `${command} ${args}`, { HOME: bare.home, XDG_DATA_HOME: bare.home });
  await runRift("init --here");
  await git(bare.source, "status");
  // The names that it makes up collide.
  const snapshots = { run: () => runRift(`create --copy-all --name ${randomId()}`), next: firstStatus };
  const against = (ours: Host) => measureInTurns(subject.rounds, unfetchedTrial(subject, ours, "fresh"), snapshots);
  yield faster("Without a pool, against `rift create --copy-all` on Btrfs", ...(await against(host)));
  await using volume = await createTestPool();
  await using pooled = await hostFor(
    subject,
    { pool: true },
    { stateDir: volume.stateDir, pool: { path: volume.path } },
  );
  yield faster("On the pool, against the same", ...(await against(pooled)));
}
