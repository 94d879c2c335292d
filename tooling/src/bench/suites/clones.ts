import { git } from "@treelease/fixtures";
import { removeTree } from "@treelease/system";
import { measureWithSpare, unfetchedTrial } from "../lease-trial.js";
import { measure } from "../measure.js";
import { faster, type Row } from "../report.js";
import { firstStatus, hostFor, type Subject } from "../subject.js";

/** Baseline: `git clone --no-hardlinks` of the checkout, which fetches nothing. */
export async function* clones(subject: Subject): AsyncGenerator<Row> {
  const plain = await measure(subject.rounds, {
    async run() {
      const dir = subject.newPath();
      await git(subject.root, "clone", "-q", "--no-hardlinks", subject.checkout, dir);
      return dir;
    },
    next: firstStatus,
    after: (dir) => removeTree(dir, { within: subject.root }),
  });
  await using host = await hostFor(subject);
  const ours = await measureWithSpare(subject, host, { mode: "clone" });
  yield faster("`clone`, spare ready, to the return of acquire", ours.first, plain.first);
  yield faster("`clone`, spare ready, through the first status", ours.total, plain.total);
  const unfetched = await measure(subject.rounds, unfetchedTrial(subject, host, "clone"));
  yield faster("The same with no fetch on either side, to the return of acquire", unfetched.first, plain.first);
}
