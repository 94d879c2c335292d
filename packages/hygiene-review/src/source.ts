/** Whom a request acts for. */
export interface Authority {
  readonly tenant: string;
  readonly principal: string;
}

/** An authority reaches only its own findings. The operator reaches all, also those whose grant was revoked. */
export type Reviewer = Authority | "operator";

export const EFFECTS = ["keep", "export", "discard", "retry"] as const;
export type Effect = (typeof EFFECTS)[number];

export type FindingKind =
  | "stale_worktree"
  | "retained_work"
  | "cleanup_failed"
  | "kept_workspace"
  | "rescue"
  | "damaged_record"
  | "scan_failed";

/** Something that waits for a decision, as its source sees it. */
export interface Subject {
  /** Never used again, within the source, for anything else. */
  id: string;
  /** What people and the source's own commands call it. */
  ref: string;
  kind: FindingKind;
  /** What it is and why it waits, in one line. */
  summary: string;
  /** What discarding it would lose, such as `3 files, 1 commit`. */
  atStake: string;
  /** The size of that work. */
  bytes: number;
  /** What it takes of a bounded store, disposable files included. */
  allocatedBytes?: number | undefined;
  /** The first paths of that work. */
  paths?: readonly string[] | undefined;
  /** When it began to wait, in ISO 8601. */
  since: string;
  /** Changes whenever the work does, and never with the mere passing of time. */
  evidence: string;
  /** Set when the work was not looked at just now: the time, in ISO 8601, since which it may have changed unseen. */
  asOf?: string | undefined;
  effects: readonly Effect[];
  dir?: string | undefined;
  /** Without one, only the operator sees it. */
  owner?: Authority | undefined;
}

/** A subject under its source's lock. */
export interface HeldSubject {
  /** As of now, from no cache. */
  subject: Subject;
  /** Processes that use it. While there is one, `discard` is refused. */
  users?: readonly { pid: number; name: string }[] | undefined;
  /** Writes a bundle of its commits and its loose files into a folder that does not exist yet. */
  export?(toDir: string): Promise<unknown>;
  discard?(): Promise<unknown>;
  /** Tries the ordinary cleanup again. */
  retry?(): Promise<unknown>;
  /** Exempts it from automatic cleanup. Only a source that might still remove it by itself needs this. */
  keep?(): Promise<unknown>;
}

export interface SourceRequest {
  authority: Reviewer;
  signal?: AbortSignal | undefined;
}

export interface ScanRequest extends SourceRequest {
  /** The one subject id that is wanted. A source may ignore this. */
  only?: string | undefined;
}

/** Where findings come from. Review drops what `authority` does not own; a source checks grants, if it has any. */
export interface FindingSource {
  /** Part of every finding's id, so it must not change. */
  readonly name: string;
  /** Where looking is costly, it may give what it last saw, with `asOf`. Review looks again through `withSubject`. */
  scan(request: ScanRequest): Promise<readonly Subject[]>;
  /** Takes the source's own lock and looks again. Throws if the subject is gone, or is live again. */
  withSubject<T>(
    subject: Pick<Subject, "id" | "ref">,
    request: SourceRequest,
    use: (held: HeldSubject) => Promise<T>,
  ): Promise<T>;
}
