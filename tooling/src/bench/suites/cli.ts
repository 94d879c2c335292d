import { exec } from "@treelease/fixtures";
import { fetchAndAddWorktree, measurePlainGit, removeWorktree } from "../baselines.js";
import { CLI } from "../cli-path.js";
import { measure, measureInTurns } from "../measure.js";
import { faster, type Row, relative } from "../report.js";
import { firstStatus, type Subject } from "../subject.js";

/** Each command is a new process, with no config. Baselines: `node -e 0`, and plain git. */
export async function* cli(subject: Subject): AsyncGenerator<Row> {
  const env = { XDG_STATE_HOME: subject.newPath(), XDG_CONFIG_HOME: subject.newPath() };
  // Node reads this file at every start, which would hide our share of the time on both sides.
  const node = (...args: string[]) =>
    exec(subject.checkout, process.execPath, args, { ...env, NODE_EXTRA_CA_CERTS: "" });
  const treelease = (...args: string[]) => node(CLI, ...args);
  const acquire = async (): Promise<{ ref: string; dir: string }> => JSON.parse(await treelease("acquire", "--json"));

  const held = await acquire();
  const bare = { run: () => node("-e", "0"), flush: false };
  for (const command of ["--version", "list", "doctor"]) {
    const timings = await measureInTurns(30, { ...bare, run: () => treelease(command) }, bare);
    yield relative(`\`treelease ${command}\`, against \`node -e 0\``, ...timings);
  }
  await treelease("finish", held.ref);

  const plain = await measurePlainGit(subject);
  const ours = await measure(subject.rounds, {
    before: () => treelease("warm").then(() => subject.advance()),
    run: acquire,
    next: ({ dir }) => firstStatus(dir),
    after: ({ ref }) => treelease("finish", ref),
  });
  yield faster("`treelease acquire`, spare ready", ours.first, plain.first);
  yield faster("`treelease acquire`, spare ready, through the first status", ours.total, plain.total);

  const cycle = { before: subject.advance, flush: false };
  const plainRun = await measure(subject.rounds, {
    ...cycle,
    run: () => fetchAndAddWorktree(subject),
    next: (dir) => firstStatus(dir).then(() => removeWorktree(subject, dir)),
  });
  const ourRun = await measure(subject.rounds, { ...cycle, run: () => treelease("run", "--", "git", "status") });
  yield faster("`treelease run -- git status`, back to back", ourRun.total, plainRun.total);
}
