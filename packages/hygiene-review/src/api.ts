import type { Authority, Effect, FindingKind, FindingSource, Reviewer, SourceRequest, Subject } from "./source.js";

export interface HygieneReviewOptions {
  stateDir: string;
  sources: readonly FindingSource[];
  /** Milliseconds since the epoch. */
  now?: (() => number) | undefined;
}

export type FindingStatus = "open" | "dismissed" | "snoozed" | "kept";

export interface Finding extends Omit<Subject, "id" | "evidence"> {
  /** The same in every scan and every process, for as long as its subject exists. */
  id: string;
  /** Names the evidence. A decision or an approval holds for this fingerprint only. */
  fingerprint: string;
  /** The name of its source. */
  source: string;
  ageSeconds: number;
  status: FindingStatus;
  snoozedUntil?: string | undefined;
  /** It was dismissed, snoozed or kept, and its evidence has changed since. */
  reopened: boolean;
}

export interface ListRequest extends SourceRequest {
  /** Also what is dismissed, snoozed or kept. */
  all?: boolean | undefined;
}

export interface DismissRequest extends SourceRequest {
  /** A finding's id, or a prefix of at least four characters that only one id has. */
  id: string;
  /** When given, the request is refused if the evidence is no longer this. */
  fingerprint?: string | undefined;
}

export interface SnoozeRequest extends DismissRequest {
  /** Default: a day. At most a year. */
  seconds?: number | undefined;
}

export interface ApplyRequest extends DismissRequest {
  effect: Effect;
  fingerprint: string;
  /** `export`: a folder that does not exist yet. Default: a new one under `exports` in the state directory. */
  to?: string | undefined;
}

export interface EffectRecord {
  id: string;
  findingId: string;
  kind: FindingKind;
  ref: string;
  effect: Effect;
  /** The evidence that was approved. */
  fingerprint: string;
  by: Reviewer;
  owner?: Authority | undefined;
  at: string;
  /** `started` remains only if the process died during the effect. */
  outcome: "started" | "applied" | "refused" | "failed";
  /** Whether the finding is gone. */
  resolved: boolean;
  exportedTo?: string | undefined;
  /** Why it was refused or failed, or what still waits after `retry`. */
  detail?: string | undefined;
}

export interface HygieneReview {
  /** Open findings, oldest first. */
  list(request: ListRequest): Promise<Finding[]>;
  /** Hides a finding until its evidence changes. Deletes nothing and approves nothing. */
  dismiss(request: DismissRequest): Promise<Finding>;
  /** The same, for a time. */
  snooze(request: SnoozeRequest): Promise<Finding>;
  /** Revalidates identity, liveness and evidence under the source's lock, then acts. A refusal throws. */
  apply(request: ApplyRequest): Promise<EffectRecord>;
  /** The record of effects, refused ones included, oldest first. */
  history(request: SourceRequest): Promise<EffectRecord[]>;
}
