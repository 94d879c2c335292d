import type { Lease } from "../ledger/lease.js";
import type { Verdict } from "./verdict.js";

export type Decision =
  | { action: "none" }
  | { action: "revive" }
  | { action: "retain"; until: number; reason: string }
  | { action: "release"; reason: string };

/** The release policy. It is pure, and takes the time. */
export function decideRelease(lease: Lease, verdict: Verdict, now: number): Decision {
  // Whoever decides holds the lock, so the acquisition that wrote this is over.
  if (!lease.handedOut) return { action: "release", reason: "partial" };
  if (verdict.kind === "silent") return { action: "none" };
  if (verdict.kind === "live")
    return { action: lease.state === "retained" || lease.state === "cleanup_failed" ? "revive" : "none" };

  const failedSetup = lease.mode === "fresh" && lease.data.setup === "failed";
  if (verdict.kind === "done" && (lease.mode === "shared" || (verdict.succeeded && !failedSetup))) {
    return { action: "release", reason: verdict.outcome };
  }
  if (lease.due !== undefined) return { action: "release", reason: lease.due };

  const reason = verdict.kind !== "done" ? "owner_unknown" : verdict.succeeded ? "setup_failed" : verdict.outcome;
  const until = now + lease.policy.retainFailedSeconds * 1000;
  // An owner who was unknown and has now failed gets the whole of its retention.
  if (lease.retainUntil === undefined || (lease.reason === "owner_unknown" && reason !== "owner_unknown"))
    return { action: "retain", until, reason };
  return now >= lease.retainUntil ? { action: "release", reason: "expired" } : { action: "none" };
}
