import type { Pool } from "@treelease/btrfs-pool";
import type { Changes, Inspection } from "@treelease/git";
import type {
  Env,
  Judge,
  LeaseFate,
  Log,
  ProviderContext,
  Resource,
  ResourceAcquisition,
  ResourceBinding,
  ResourceOwner,
  ResourceProvider,
} from "@treelease/resource-contract";
import type { DiskSpace } from "@treelease/system";
import type { Mode } from "./config/modes.js";

export interface GitProviderOptions extends ProviderContext {
  /** Opens the pool, for bindings with `pool: true`. The caller closes it. */
  pool?: (() => Promise<Pool>) | undefined;
  /** Milliseconds since the epoch. */
  now?: (() => number) | undefined;
  diskSpace?: ((path: string) => Promise<DiskSpace>) | undefined;
  /** For a program that ends after one job: it sets no watch on spares, since it would never ask one. */
  isShortLived?: boolean | undefined;
  /** Hears of background work, which has no caller to report to. */
  onEvent?: ((event: SpareEvent) => void) | undefined;
}

export type SpareEvent =
  | { type: "spare_ready"; scopeId: string; checkout: string; durationMs: number }
  | { type: "spare_failed"; scopeId?: string; checkout: string; message: string };

/** A request's `params`. */
export type GitParams = {
  /** `work` and `clone`: the branch, in place of `branchTemplate`. */
  branch?: string | undefined;
  /** Where to start, in place of the base branch: a branch, a tag, a commit or a ref such as `refs/pull/7/head`. */
  base?: string | undefined;
  /** `try` goes on with what the checkout has when the fetch fails; `never` does not ask the remote. */
  fetch?: "always" | "try" | "never" | undefined;
  /** Check out only these folders, in place of the binding's `sparse`. */
  sparse?: string[] | undefined;
};

/** A resource's `data`. */
export type GitData = {
  mode: Mode;
  checkout: string;
  /** Absent on a detached HEAD. */
  branch?: string | undefined;
  /** What it was compared with or started from, such as `origin/main`. */
  base?: string | undefined;
  /** The commit that it was first handed out at. */
  commit?: string | undefined;
  /** How the files got there. */
  method: "shared" | "checkout" | "spare" | "recycled" | "prepared" | "snapshot" | "reused" | "taken_over";
  reused: boolean;
  /** Whether the remote answered for this acquisition. */
  fetched: boolean;
  /** Why it may be behind the remote. */
  stale?: string | undefined;
  /** `shared`: commits fast-forwarded, commits still behind, and whether the checkout has uncommitted changes. */
  updated?: number | undefined;
  behind?: number | undefined;
  dirty?: boolean | undefined;
  /** On reuse: uncommitted paths left by earlier attempts, copies aside. */
  inherited?: number | undefined;
  /** The lease that this one took over. */
  takenOverFrom?: string | undefined;
  copied?: string[] | undefined;
  setup?: "ran" | "current" | "skipped" | "failed" | undefined;
  ports?: { first: number; count: number } | undefined;
};

export type GitResource = Resource<GitData>;

export type LeaseState = "acquiring" | "active" | "setup_failed" | "retained" | "cleanup_failed";

/** What the inspector last found. */
export interface InspectionSummary {
  state: Inspection["state"];
  /** Such as `3 files, 1 commit`, or why the state is unknown. */
  detail: string;
  /** Of the unsaved files. */
  bytes: number;
  /** Changes whenever the unsaved work does. */
  fingerprint: string;
  inspectedAt: string;
}

export interface LeaseInfo {
  ref: string;
  /** Unlike `ref`, never used again for another workspace. */
  id: string;
  mode: Mode;
  /** With the execution that acquired it last. */
  owner: ResourceOwner;
  statusId: string | undefined;
  state: LeaseState;
  checkout: string;
  dir: string;
  branch: string | undefined;
  summary: string;
  createdAt: string;
  /** When retention ends. */
  expiresAt: string | undefined;
  /** Why it is retained, kept or not cleaned up: a stable word, and the same for people. */
  reason: string | undefined;
  detail: string | undefined;
  /** It is due for removal, but removing it is not safe. */
  kept: boolean;
  unsaved: InspectionSummary | undefined;
}

export interface DamagedInfo {
  id: string;
  path: string;
  message: string;
  hint: string;
}

export interface LeaseListing {
  leases: LeaseInfo[];
  damaged: DamagedInfo[];
}

export interface RescueInfo {
  id: string;
  /** The lease that it came from. */
  ref: string;
  mode: Mode;
  owner: ResourceOwner;
  checkout: string;
  branch: string | undefined;
  createdAt: string;
  /** Such as `3 files, 1 commit`. */
  detail: string;
  bytes: number;
  fingerprint: string;
  /** Where its files are. */
  dir: string;
}

export interface Rescues {
  list(): Promise<{ rescues: RescueInfo[]; damaged: DamagedInfo[] }>;
  /**
   * Makes a workspace for `owner` with the rescue's commits and files. The rescue stays until it is dropped.
   * It needs no config: the rescue knows its checkout.
   */
  restore(
    id: string,
    request: Pick<ResourceAcquisition, "owner" | "judge" | "hostEnv" | "log" | "signal">,
  ): Promise<GitResource>;
  /** Writes a bundle of its commits and its loose files into a new folder. */
  export(id: string, toDir: string): Promise<void>;
  /** Deletes its files and its refs. */
  drop(id: string): Promise<RescueInfo>;
}

export interface WarmRequest extends ResourceBinding {
  scopeId: string;
  /** The mode that will be asked for. Default: the config's, or `fresh` if that is `shared`. */
  mode?: string | undefined;
  log?: Log | undefined;
  signal?: AbortSignal | undefined;
}

export interface WarmResult {
  scopeId: string;
  checkout: string;
  kind: "worktree" | "clone";
  /** Spares that are ready now, and how many of them this call made. */
  ready: number;
  made: number;
}

/** A lease whose owner is done, under its lock and freshly inspected, for a person's decision. */
export interface HeldWorkspace {
  /** Its `unsaved` is as of now. */
  lease: LeaseInfo;
  /** Processes that use the directory. While there is one, `discard` refuses. */
  users: { pid: number; name: string }[];
  /** Writes a bundle of its commits and its loose files into a new folder. */
  export(toDir: string): Promise<void>;
  /** Removes it with whatever it holds. */
  discard(): Promise<void>;
  /** Tries the ordinary release again. */
  retry(): Promise<LeaseFate>;
}

export interface GitProvider extends Required<ResourceProvider> {
  acquire(acquisition: ResourceAcquisition): Promise<GitResource>;
  /** Every lease, whoever judges it. `inspect` looks for unsaved work again, and records what it finds. */
  list(options?: { inspect?: boolean | undefined; signal?: AbortSignal | undefined }): Promise<LeaseListing>;
  get(ref: string): Promise<LeaseInfo | undefined>;
  /** What a workspace holds beyond the commit that it started at. */
  changes(ref: string, options?: { patch?: boolean | undefined; signal?: AbortSignal | undefined }): Promise<Changes>;
  /** Makes the binding's spares now. */
  warm(request: WarmRequest): Promise<WarmResult>;
  rescues: Rescues;
  /** Refuses a lease that is not retained, kept or `cleanup_failed`, or whose judge now calls its owner live. */
  withFinished<T>(
    ref: string,
    options: { judge?: Judge | undefined; hostEnv?: Env | undefined },
    use: (held: HeldWorkspace) => Promise<T>,
  ): Promise<T>;
}
