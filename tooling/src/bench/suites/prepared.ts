import { exec, sh } from "@treelease/fixtures";
import { fetchAndAddWorktree, removeWorktree } from "../baselines.js";
import { finishAndSettle, measureWithSpare } from "../lease-trial.js";
import { measure } from "../measure.js";
import { faster, type Row } from "../report.js";
import { hostFor, type Subject } from "../subject.js";

const INSTALL = "pnpm install --offline --frozen-lockfile --ignore-scripts --silent";

/** On this project, whose packages are in pnpm's store. Baseline: fetch, `git worktree add`, and the same install. */
export async function* prepared(project: Subject): AsyncGenerator<Row> {
  const subject = { ...project, rounds: Math.min(project.rounds, 5) };
  const plain = await measure(subject.rounds, {
    before: subject.advance,
    run: () => fetchAndAddWorktree(subject),
    next: (dir) => sh(dir, INSTALL),
    after: (dir) => removeWorktree(subject, dir),
  });
  await using host = await hostFor(subject, { setup: INSTALL, setupWhen: ["pnpm-lock.yaml"], warm: { setup: true } });
  const ours = await measureWithSpare(
    subject,
    host,
    { mode: "fresh" },
    {
      async after(workspace) {
        if (workspace.data.setup !== "current") throw new Error("The spare was not prepared.");
        await assertSelfContained(workspace.dir);
        await finishAndSettle(host, workspace);
      },
    },
  );
  yield faster("Ready to run, from a prepared spare", ours.first, plain.total);
}

/** No link leaves the workspace, and no file names another. */
async function assertSelfContained(dir: string): Promise<void> {
  const targets = await exec(dir, "find", [".", "-type", "l", "-exec", "realpath", "-m", "{}", "+"]);
  const named = await sh(dir, 'grep -rIhoE "$(dirname "$PWD")/[A-Za-z0-9_-]+" . | sort -u');
  const foreign = [...targets.split("\n"), ...named.split("\n")].find(
    (path) => path && !`${path}/`.startsWith(`${dir}/`),
  );
  if (foreign) throw new Error(`${dir} leads to ${foreign}.`);
}
