import { describeInspection, dropSaved, saveUnsaved, type UnsavedInspection } from "@treelease/git";
import { digestOf, withLock } from "@treelease/system";
import { type CleanupOptions, cleanupCall } from "../cleanup/examine.js";
import { type Lease, startOf } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { locationOf } from "./store.js";

/**
 * Saves a workspace's unsaved work, durably, or throws if it cannot save all of it. Writing the rescue's record is the
 * commit point. The lease names the rescue first, so that its refs never pass for a safe place before it is listed.
 */
export async function rescueWorkspace(
  services: Services,
  held: HeldLease,
  unsaved: UnsavedInspection,
  options: CleanupOptions,
): Promise<void> {
  const { ref, mode, owner, sandboxed, site, policy, rescuing, mergeTarget } = held.lease;
  const { fingerprint } = unsaved;
  // The same work gets the same id, so a removal that is tried again does not rescue it twice.
  const id = digestOf([site.id, fingerprint], 12);
  if (rescuing !== id) await dropUnfinishedRescue(services, held.lease);
  await held.update({ rescuing: id });
  await withLock(services.lockPath("rescue", id), { signal: options.signal }, async () => {
    // Saved again even if it is listed: that is cheap when it is whole, and a record does not prove that it is.
    const createdAt = (await services.rescues.read(id))?.createdAt ?? services.now();
    const { from, ...place } = locationOf(services, id, site);
    const saved = await saveUnsaved(workTreeOf(site), unsaved, {
      ...place,
      ...cleanupCall(held.lease, options),
      into: from,
      maxBytes: policy.rescueMaxBytes,
    });
    const { checkout, commonDir } = site;
    const detail = describeInspection(unsaved);
    await services.rescues.write(id, {
      ref,
      mode,
      owner,
      sandboxed,
      checkout,
      commonDir,
      start: startOf(held.lease),
      mergeTarget,
      createdAt,
      detail,
      fingerprint,
      saved,
    });
  });
  await held.update({ rescueId: id });
}

/** Deletes what a killed rescue left. Its workspace was not removed, and so had it all. */
export async function dropUnfinishedRescue(services: Services, { rescuing, rescueId, site }: Lease): Promise<void> {
  if (rescuing === undefined || rescuing === rescueId || (await services.rescues.ids()).includes(rescuing)) return;
  const location = locationOf(services, rescuing, site);
  await dropSaved(location, location);
}
