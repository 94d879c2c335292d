import type { InitOptions, InitResult, MountResult, PoolStatus, Qualification } from "@treelease/btrfs-pool";
import type { HygieneReview } from "@treelease/hygiene-review";
import type { ManagedWorktrees } from "@treelease/managed-worktree";
import type { ReferenceSource } from "@treelease/reference-source";

/** The pool and the services on it. Each is loaded by its first call, and closed with the host. */
export interface Storage {
  readonly pool: HostPool;
  /** Grants and usage need no pool. */
  readonly reference: ReferenceSource;
  readonly worktrees: ManagedWorktrees;
  /** Covers managed worktrees, and the git provider's kept workspaces and rescues, which need no pool. */
  readonly review: HygieneReview;
}

export interface HostPool {
  /** Needs root. It does not edit the config: set `pool.path` to the result's `path`. */
  init(options: InitOptions): Promise<InitResult>;
  /** These two need root. Default `path`: the config's. */
  mount(options?: { path?: string | undefined }): Promise<MountResult>;
  unmount(options?: { path?: string | undefined }): Promise<MountResult>;
  status(): Promise<PoolStatus>;
  /** Exercises creation, sharing, limits and reclamation. */
  qualify(): Promise<Qualification>;
}
