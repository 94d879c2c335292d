import { type LeaseFate, TreeleaseError } from "@treelease/resource-contract";
import type { DamagedRecord } from "@treelease/system";
import type { DamagedInfo, LeaseInfo } from "../api.js";
import type { Lease } from "./lease.js";

export function describeLease(lease: Lease): LeaseInfo {
  const { ref, mode, owner, statusId, state, site, branch, summary, reason, detail, unsaved } = lease;
  return {
    ref,
    id: site.id,
    mode,
    owner,
    statusId,
    state,
    checkout: site.checkout,
    dir: site.dir,
    branch,
    summary,
    createdAt: new Date(lease.createdAt).toISOString(),
    expiresAt: expiryOf(lease),
    reason,
    detail,
    kept: isKept(lease),
    unsaved,
  };
}

/** The fate that a lease's record stands for, or with `outcome` the one that it has just met. */
export function fateOf(lease: Lease, outcome?: Pick<LeaseFate, "fate" | "reason" | "detail">): LeaseFate {
  const { ref, mode, owner, site, state, reason = "live", detail, rescueId } = lease;
  const named = { ref, mode, owner, dir: site.dir, ...(rescueId && { rescueId }) };
  if (outcome) return { ...named, ...outcome };
  const fate = isKept(lease) ? "kept" : state === "retained" || state === "cleanup_failed" ? state : "live";
  const until = expiryOf(lease);
  return { ...named, fate, reason, ...(detail && { detail }), ...(until && { until }) };
}

export function describeDamaged({ id, path, error }: DamagedRecord): DamagedInfo {
  return { id, path, message: error.message, hint: error.hint };
}

export function noSuchLease(ref: string): TreeleaseError {
  return new TreeleaseError(
    "resource_not_found",
    `There is no lease ${JSON.stringify(String(ref).slice(0, 80))} here.`,
    {
      hint: "treelease list shows the leases. One that was released must be acquired again.",
    },
  );
}

function isKept({ state, due }: Lease): boolean {
  return state === "retained" && due !== undefined;
}

function expiryOf({ retainUntil, due }: Lease): string | undefined {
  return retainUntil === undefined || due !== undefined ? undefined : new Date(retainUntil).toISOString();
}
