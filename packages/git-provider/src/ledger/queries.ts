import { type Changes, describeChanges } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { isRecordId, mapConcurrently } from "@treelease/system";
import type { GitProvider, LeaseListing } from "../api.js";
import { examine, inspectOptions, summarizeInspection } from "../cleanup/examine.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { describeDamaged, describeLease, noSuchLease } from "./info.js";
import type { Lease } from "./lease.js";

export async function listLeases(
  services: Services,
  { inspect, signal }: Parameters<GitProvider["list"]>[0] = {},
): Promise<LeaseListing> {
  const { records, damaged } = await services.ledger.list();
  const listed = [...records.values()].sort((a, b) => a.createdAt - b.createdAt);
  const leases = inspect ? await mapConcurrently(listed, 4, (lease) => inspected(services, lease, signal)) : listed;
  return { leases: leases.map(describeLease), damaged: damaged.map(describeDamaged) };
}

export async function readLease(services: Services, ref: string): Promise<Lease | undefined> {
  return isRecordId(ref) ? services.ledger.store.read(ref) : undefined;
}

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
