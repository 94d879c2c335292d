import type { ResourceOwner } from "@treelease/resource-contract";
import { digestOf } from "@treelease/system";
import type { GitData, InspectionSummary, LeaseState } from "../api.js";
import { belongsToWork, isMode, type Mode } from "../config/modes.js";
import type { BindingConfig } from "../config/resolve.js";
import { isSite, type Site } from "../site/site.js";

/** Whose a lease is. A take-over replaces exactly this. */
export interface Tenure {
  ref: string;
  /** With the execution that acquired it last. */
  owner: ResourceOwner;
  /** Earlier executions of the Work, any of which may still be running in it. */
  earlierExecutions: string[];
  statusId?: string | undefined;
  policy: CleanupPolicy;
}

const POLICY_FIELDS = [
  "retainFailedSeconds",
  "onUnsaved",
  "rescueMaxBytes",
  "disposable",
  "stopStrays",
  "teardown",
  "setupTimeoutMs",
  "dotenv",
  "sign",
  "disk",
  "spares",
] as const;

/** What cleanup needs of the config, which may be gone or different by then. It holds names of variables, never values. */
export type CleanupPolicy = Pick<BindingConfig, (typeof POLICY_FIELDS)[number]> & { grantedEnv: string[] };

export interface Lease extends Tenure {
  mode: Mode;
  sandboxed: boolean;
  state: LeaseState;
  site: Site;
  /** False until a caller could have seen it: the proof that a directory holds nobody's work. */
  handedOut: boolean;
  branch?: string | undefined;
  mergeTarget?: string | undefined;
  /** For a restored rescue: where its first workspace started. The commits since are work, and the rescue may be dropped. */
  firstStart?: string | undefined;
  /** Which spares its tree may join, and under which settings it was written. */
  recycle?: { slot: string; treeKey: string; sparse?: string[] | undefined } | undefined;
  /** Set from before setup starts until teardown has succeeded. */
  needsTeardown: boolean;
  data: GitData;
  summary: string;
  createdAt: number;
  retainUntil?: number | undefined;
  /** Set once it is due for removal: why. */
  due?: string | undefined;
  /** Why it is retained, kept or not cleaned up. */
  reason?: string | undefined;
  detail?: string | undefined;
  /** An unattended pass leaves it alone until then. */
  nextTryAt?: number | undefined;
  unsaved?: InspectionSummary | undefined;
  /** The rescue that was last begun, and the one that was finished. */
  rescuing?: string | undefined;
  rescueId?: string | undefined;
  /** The next tenure of a take-over. It counts from the moment that the record's file bears its ref. */
  heir?: Tenure | undefined;
}

const OWNER_DIGITS = 16;
const STATES: readonly LeaseState[] = ["acquiring", "active", "setup_failed", "retained", "cleanup_failed"];

/** The part of a ref that an owner and a mode decide. */
export function refPrefixOf(owner: ResourceOwner, mode: Mode): string {
  return digestOf([mode, owner.scopeId, owner.workId, belongsToWork(mode) ? "" : owner.executionId], OWNER_DIGITS);
}

/** The checkout has a say, so that one owner can hold workspaces of several repositories. */
export function refOf(owner: ResourceOwner, mode: Mode, checkoutDir: string): string {
  return refPrefixOf(owner, mode) + digestOf(checkoutDir, 8);
}

export function policyOf(config: BindingConfig, grantedEnv: string[]): CleanupPolicy {
  return { ...Object.fromEntries(POLICY_FIELDS.map((field) => [field, config[field]])), grantedEnv } as CleanupPolicy;
}

/** The commit beyond which everything is the owner's. */
export function startOf({ firstStart, data }: Lease): string | undefined {
  return firstStart ?? data.commit;
}

/** The lease as it is once its owner is at work in it again. */
export function revived(lease: Lease): Lease {
  const {
    retainUntil: _until,
    due: _due,
    reason: _reason,
    detail: _detail,
    nextTryAt: _next,
    rescueId: _rescue,
    ...rest
  } = lease;
  return { ...rest, state: lease.data.setup === "failed" ? "setup_failed" : "active" };
}

export function parseLease(value: unknown, id: string): Lease {
  const { heir, ...stored } = value as Lease;
  const lease = heir?.ref === id ? revived({ ...stored, statusId: undefined, ...heir }) : stored;
  const { owner, policy } = lease;
  const isWhole =
    isMode(lease.mode) &&
    STATES.includes(lease.state) &&
    isSite(lease.site) &&
    [owner?.scopeId, owner?.workId, owner?.executionId, lease.summary, lease.data?.method, policy?.onUnsaved].every(
      (field) => typeof field === "string",
    ) &&
    [lease.createdAt, policy.retainFailedSeconds, policy.rescueMaxBytes, policy.disk?.fullPercent].every(
      Number.isFinite,
    ) &&
    [lease.earlierExecutions, policy.disposable, policy.grantedEnv].every(Array.isArray) &&
    typeof lease.handedOut === "boolean";
  if (!isWhole) throw new Error("a field is missing or of the wrong type.");
  // A copied file would make two leases of one directory.
  if (lease.ref !== id) throw new Error("it belongs under another name.");
  return lease;
}
