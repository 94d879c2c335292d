import type { Authority } from "@treelease/reference-source";

// These match the `FindingSource` of hygiene review by structure: neither package imports the other.

export interface WorktreeSubject {
  id: string;
  ref: string;
  kind: "stale_worktree" | "retained_work" | "cleanup_failed" | "damaged_record";
  summary: string;
  atStake: string;
  bytes: number;
  allocatedBytes?: number | undefined;
  paths?: readonly string[] | undefined;
  since: string;
  evidence: string;
  effects: readonly ("keep" | "export" | "discard" | "retry")[];
  dir?: string | undefined;
  owner?: Authority | undefined;
}

export interface HeldForReview {
  subject: WorktreeSubject;
  users: { pid: number; name: string }[];
  export(toDir: string): Promise<unknown>;
  discard(): Promise<unknown>;
  retry(): Promise<unknown>;
  keep(): Promise<unknown>;
}

export interface ReviewRequest {
  authority: Authority | "operator";
  signal?: AbortSignal | undefined;
}

export interface WorktreeFindings {
  readonly name: string;
  scan(request: ReviewRequest & { only?: string | undefined }): Promise<WorktreeSubject[]>;
  withSubject<T>(subject: { id: string }, request: ReviewRequest, use: (held: HeldForReview) => Promise<T>): Promise<T>;
}
