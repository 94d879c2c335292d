import type { Judge, ResourceOwner } from "@treelease/resource-contract";
import type { GitParams } from "../api.js";
import type { Mode } from "../config/modes.js";
import type { Job } from "../job.js";
import { type Lease, policyOf, type Tenure } from "../ledger/lease.js";

/** A job for one owner's lease. */
export interface LeaseRequest extends Job {
  owner: ResourceOwner;
  mode: Mode;
  params: GitParams;
  judge: Judge | undefined;
  ref: string;
  /** False for files that a sandbox wrote, in which nothing may run. */
  runsHook: boolean;
}

export function tenureOf({ ref, owner, judge, config, grantedEnv }: LeaseRequest): Tenure {
  return { ref, owner, earlierExecutions: [], statusId: judge?.statusId, policy: policyOf(config, grantedEnv) };
}

/** The record of a lease that nothing has been made for yet. */
export function draftLease(
  request: LeaseRequest,
  fields: Pick<Lease, "site" | "data" | "summary"> & Partial<Lease>,
): Lease {
  const { mode, sandboxed, services } = request;
  return {
    ...tenureOf(request),
    mode,
    sandboxed,
    state: "acquiring",
    handedOut: false,
    needsTeardown: false,
    createdAt: services.now(),
    ...fields,
  };
}
