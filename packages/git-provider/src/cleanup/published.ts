import { type Inspection, inspect, listPublished } from "@treelease/git";
import { throwIfAborted } from "@treelease/resource-contract";
import type { Lease } from "../ledger/lease.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { type CleanupOptions, cleanupCall, inspectOptions } from "./examine.js";

const TIMEOUT_MS = 5000;

/**
 * Asks the remote about commits that are all that is unsaved. A pull request's head, a pushed tag and a push from a
 * single-branch checkout leave no remote-tracking branch to show for it. Without an answer they stay unsaved.
 */
export async function discountPublished(
  services: Services,
  lease: Lease,
  inspection: Inspection,
  options: CleanupOptions,
): Promise<Inspection> {
  const { site, mergeTarget, data } = lease;
  const remote = mergeTarget?.split("/")[2];
  // A lease that was acquired without its remote is released without it.
  if (inspection.state !== "unsaved" || !inspection.onlyCommits || !remote || data.stale) return inspection;
  const git = { ...cleanupCall(lease, options), cwd: site.checkout };
  const published = await listPublished(git, { remote, timeoutMs: TIMEOUT_MS }).catch(() =>
    throwIfAborted(options.signal),
  );
  if (!published) return inspection;
  const again = await inspect(workTreeOf(site), { ...(await inspectOptions(services, lease, options)), published });
  // A rescue holds the published commits too, and is described as it is.
  return again.state === "unsaved" ? inspection : again;
}
