import { type Changes, describeChanges } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { GitProvider } from "../api.js";
import { noSuchLease } from "../ledger/info.js";
import type { Lease } from "../ledger/lease.js";
import { readLease } from "../ledger/queries.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { examine, inspectOptions, summarizeInspection } from "./examine.js";

export async function changesOf(
  services: Services,
  ref: string,
  options: Parameters<GitProvider["changes"]>[1] = {},
): Promise<Changes> {
  const lease = await readLease(services, ref);
  if (!lease?.handedOut) throw noSuchLease(ref);
  if (lease.mode === "shared") {
    throw new TreeleaseError(
      "resource_unsupported",
      `${ref} shares the checkout, so no change in it can be called its own.`,
      {
        hint: `Run git status in ${lease.site.dir}.`,
      },
    );
  }
  return describeChanges(workTreeOf(lease.site), {
    ...(await inspectOptions(services, lease, options)),
    patch: options.patch,
  });
}

/** The leases with what the inspector finds in them now, which is recorded too. */
export function inspectLeases(services: Services, leases: Lease[], signal: AbortSignal | undefined): Promise<Lease[]> {
  return mapConcurrently(leases, 4, (lease) => inspected(services, lease, signal));
}

async function inspected(services: Services, lease: Lease, signal: AbortSignal | undefined): Promise<Lease> {
  if (lease.mode === "shared" || !lease.handedOut) return lease;
  // Under the lock where it is free, so that a release does not find our git standing in the workspace.
  const look = async (): Promise<Lease["unsaved"]> =>
    summarizeInspection(services, await examine(services, lease, { signal }));
  const recorded = await services.ledger.ifFree(lease.ref, async (held) => {
    if (held.current?.site.id !== lease.site.id) return lease;
    const next = { ...held.lease, unsaved: await look() };
    return held.save(next).catch(() => next);
  });
  return recorded ?? lease;
}
