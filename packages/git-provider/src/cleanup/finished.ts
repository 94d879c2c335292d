import { exportUnsaved } from "@treelease/git";
import { type Judge, TreeleaseError } from "@treelease/resource-contract";
import { findStrays, findUsers, mountsInside } from "@treelease/system";
import type { HeldWorkspace } from "../api.js";
import { describeLease, noSuchLease } from "../ledger/info.js";
import type { Services } from "../services.js";
import { isSiteMounted, workTreeOf } from "../site/site.js";
import { type CleanupOptions, examine, summarizeInspection } from "./examine.js";
import { releaseLease, tearDown } from "./release.js";
import { followMove } from "./relocate.js";
import { describeUsers, removeWorkspace } from "./remove.js";
import { answersTo, askJudge } from "./verdict.js";

/** Holds a finished owner's workspace still while a person's decision is carried out. */
export function withFinished<T>(
  services: Services,
  ref: string,
  options: CleanupOptions & { judge?: Judge | undefined },
  use: (workspace: HeldWorkspace) => Promise<T>,
): Promise<T> {
  const { judge } = options;
  return services.ledger.withLock(ref, options, async (held) => {
    if (held.current) await followMove(services, held);
    const lease = held.current;
    if (!lease || lease.site.kind === "checkout") throw noSuchLease(ref);
    const { site, state } = lease;
    const verdict = judge && answersTo(lease, judge) ? await askJudge(judge, lease) : undefined;
    if (
      (state !== "retained" && state !== "cleanup_failed") ||
      verdict?.kind === "live" ||
      verdict?.kind === "silent"
    ) {
      throw refusal(`The owner of ${ref} is live.`, "Finish it first.");
    }
    const [users, own] = await Promise.all([findUsers(site.dir), findStrays({ marker: site.id })]);
    const everyone = [...new Map([...users, ...own].map(({ pid, name }) => [pid, { pid, name }])).values()];
    const inspection = await examine(services, lease, options);
    const unsaved = summarizeInspection(services, inspection);
    if (unsaved.fingerprint !== lease.unsaved?.fingerprint) await held.update({ unsaved }).catch(() => {});

    return use({
      lease: describeLease({ ...lease, unsaved }),
      users: everyone,
      async export(toDir) {
        if (inspection.state === "unsaved") return void (await exportUnsaved(workTreeOf(site), inspection, { toDir }));
        const why = inspection.state === "clean" ? "it holds nothing unsaved." : inspection.reason;
        throw refusal(`${site.dir} cannot be exported: ${why}`, "Copy the folder yourself if you want it.");
      },
      async discard() {
        if (everyone.length > 0) throw refusal(describeUsers(everyone), "End those processes first.");
        const [mounted] = await mountsInside(site.dir);
        if (mounted !== undefined) throw refusal(`Something is mounted at ${mounted}.`, "Unmount it first.");
        if (!(await isSiteMounted(services, site)))
          throw refusal(`${site.mountPoint} is not mounted.`, "Mount it first.");
        // This is the way out for a workspace whose teardown keeps failing.
        await tearDown(held, options).catch(() => {});
        const latecomers = await removeWorkspace(services, held, options);
        if (latecomers.length > 0) throw refusal(describeUsers(latecomers), "End those processes first.");
      },
      async retry() {
        if (lease.due !== undefined) return releaseLease(services, held, lease.due, options);
        throw refusal(
          `${ref} is retained, and no removal of it has been tried.`,
          "Wait for its retention to end, or discard it.",
        );
      },
    });
  });
}

function refusal(message: string, hint: string): TreeleaseError {
  return new TreeleaseError("resource_unavailable", message, { hint });
}
