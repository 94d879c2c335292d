import type { Pool } from "@treelease/btrfs-pool";
import type { Changes } from "@treelease/git";
import type { Authority, ReferenceSource, SourceProgress, SourceResult } from "@treelease/reference-source";
import type { SandboxNeeds } from "@treelease/resource-contract";
import type { ProcessIdentity } from "@treelease/system";
import type { WorktreeFindings } from "./review/types.js";

/** The `worktrees` section of the config file. */
export interface WorktreeSettings {
  /** How long a worktree lasts after its creation, or its last resume or renewal. Default: three days. */
  inactivitySeconds?: number | undefined;
  /** The changed paths that `changes` calls acceptable. Default: 1,000. */
  changedPathAllowance?: number | undefined;
  /** Gitignore patterns for the ignored paths that are no work. Default: dependency and build folders. */
  disposable?: readonly string[] | undefined;
}

export interface ManagedWorktreesOptions extends WorktreeSettings {
  stateDir: string;
  /** Called only when storage is needed. The caller closes the pool. */
  pool: () => Promise<Pool>;
  reference: ReferenceSource;
  /** Milliseconds since the epoch. */
  now?: (() => number) | undefined;
}

/** A running process, by its pid or its identity. While it lives, its worktree is not removed. */
export type Worker = number | ProcessIdentity;

export interface CreateRequest {
  authority: Authority;
  /** As for `reference.get`. */
  url: string;
  /** The full commit id that a source result reported; a branch or a tag also serves. Default: the default branch. */
  commit?: string | undefined;
  worker?: Worker | undefined;
  /** Who commits in it. Default: git's identity on this host, else the principal. */
  identity?: { name: string; email: string } | undefined;
  /** Where `npm:name` finds the installed version. */
  projectDir?: string | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: SourceProgress) => void) | undefined;
}

export interface WorktreeRequest {
  authority: Authority;
  id: string;
  /** `resume` and `renew` add it to the worktree's workers; `release` takes it off. */
  worker?: Worker | undefined;
  signal?: AbortSignal | undefined;
}

export interface ChangesRequest extends Omit<WorktreeRequest, "worker"> {
  patch?: boolean | undefined;
  /** A longer patch is refused. Default: 64 MiB. */
  maxPatchBytes?: number | undefined;
  /** In place of `changedPathAllowance`, such as what a turn has left. */
  allowance?: number | undefined;
}

/** `expired` has not been cleaned up yet, and `retained` could not safely be. Both can be resumed. */
export type WorktreeState = "active" | "expired" | "retained" | "cleanup_failed";

export type RetentionReason = "unsaved" | "unknown" | "in_use" | "kept" | "cleanup_failed";

export interface WorktreeInfo {
  /** Names this one worktree, and is never used again. */
  id: string;
  dir: string;
  url: string;
  /** The commit that it started at. */
  commit: string;
  authority: Authority;
  state: WorktreeState;
  createdAt: string;
  expiresAt: string;
  /** The kernel refuses writes past this. What it shares with its source is not counted. */
  limitBytes: number;
  /** Why it has not been removed: a stable word, and the same for people. */
  reason?: RetentionReason | undefined;
  detail?: string | undefined;
  /** For `npm:`, the package's folder inside `dir`. */
  packageDir?: string | undefined;
}

export interface ManagedWorktree extends WorktreeInfo {
  sandbox: SandboxNeeds;
  /** The commands that renew and release it. */
  instructions: { renew: string; release: string };
}

export interface CreatedWorktree
  extends ManagedWorktree,
    Pick<SourceResult, "freshness" | "refreshedAt" | "refreshError"> {}

export type WorktreeFate =
  | { id: string; outcome: "removed" }
  | { id: string; outcome: "retained"; dir: string; reason: RetentionReason; detail: string };

export interface WorktreeChanges extends Changes {
  id: string;
  /** How many paths differ from the starting commit. The files that it started with count as none. */
  count: number;
  allowance: number;
  withinAllowance: boolean;
}

export interface DamagedWorktree {
  id: string;
  path: string;
  message: string;
  hint: string;
}

export interface ManagedWorktrees extends AsyncDisposable {
  create(request: CreateRequest): Promise<CreatedWorktree>;
  /** Returns to a worktree, also an expired or retained one, and restarts its clock. */
  resume(request: WorktreeRequest): Promise<ManagedWorktree>;
  /** Restarts the clock. A released worktree must be resumed instead. */
  renew(request: WorktreeRequest): Promise<ManagedWorktree>;
  /** Removes it if it is clean and unused, and otherwise retains it. */
  release(request: WorktreeRequest): Promise<WorktreeFate>;
  /** Does not restart the clock. */
  changes(request: ChangesRequest): Promise<WorktreeChanges>;
  /** An authority's own worktrees whose grant still stands, or all of them for the operator. Needs no pool. */
  list(request: { authority: Authority | "operator" }): Promise<WorktreeInfo[]>;
  /** Applies expiry, finishes what crashes left, and retries cleanups. With nothing due it is one `stat`. */
  reconcile(options?: {
    signal?: AbortSignal | undefined;
  }): Promise<{ removed: string[]; retained: WorktreeFate[]; damaged: DamagedWorktree[] }>;
  /** A `FindingSource` for `createHygieneReview`. */
  readonly findings: WorktreeFindings;
  /** Waits for the calls that are running. Worktrees stay. */
  close(): Promise<void>;
}
