import type { Env } from "./env.js";
import type { Judge, ResourceOwner } from "./owner.js";
import type { Log, Resource } from "./resource.js";

/** What the host fixes for an attempt. None of it comes from the executor. */
export interface ResourceBinding {
  /** The provider's own config, as written. */
  config: unknown;
  /** The host's variables that the binding grants to the provider's own commands (`passEnv`). Never stored. */
  hostEnv?: Env | undefined;
  /** The executor confines its command, so only a resource with `sandbox` needs will do. */
  sandboxed?: boolean | undefined;
  /** Who judges the lease. Without one, any judge may. */
  judge?: Judge | undefined;
}

export interface ResourceAcquisition extends ResourceBinding {
  owner: ResourceOwner;
  mode?: string | undefined;
  params?: Record<string, unknown> | undefined;
  log?: Log | undefined;
  signal?: AbortSignal | undefined;
}

export interface ResourceLookup extends ResourceBinding {
  owner: ResourceOwner;
  ref: string;
  signal?: AbortSignal | undefined;
}

export interface ReconcileRequest extends Judge {
  /** Judge only this owner's leases, and report those that stay live too. */
  owner?: ResourceOwner | undefined;
  /** An unattended pass: leases that were kept a moment ago need no second look yet. */
  background?: boolean | undefined;
  /** Host variables for the commands that cleanup runs, of which each lease gets those that it was granted. */
  hostEnv?: Env | undefined;
  signal?: AbortSignal | undefined;
}

/** What became of one lease. */
export interface LeaseFate {
  ref: string;
  mode?: string | undefined;
  owner?: ResourceOwner | undefined;
  dir?: string | undefined;
  /**
   * `live`: its owner is not done. `released`: dropped, with nothing to remove. `removed`: its workspace is gone.
   * `retained`: waiting for `until`. `kept`: due for removal, but removing it is not safe.
   * `cleanup_failed`: removal failed and will be tried again. `damaged`: its record cannot be read, and is untouched.
   */
  fate: "live" | "released" | "removed" | "retained" | "kept" | "cleanup_failed" | "damaged";
  /** A stable word for why, such as `completed`, `expired`, `unsaved` or `in_use`. */
  reason: string;
  /** The same for people. */
  detail?: string | undefined;
  /** ISO time at which retention ends. */
  until?: string | undefined;
  /** Where its unsaved work went. */
  rescueId?: string | undefined;
}

export interface ReconcileResult {
  /** Every lease of this judge that is not simply live. */
  leases: LeaseFate[];
}

export interface SweepRequest extends Judge {
  /** Report what would go, and change nothing. */
  dryRun?: boolean | undefined;
  hostEnv?: Env | undefined;
  signal?: AbortSignal | undefined;
}

export interface SweepItem {
  ref: string;
  mode: string;
  dir: string;
  /** Why the sweep looked at it, such as `finished`, `owner_unknown` or `orphan`. */
  reason: string;
}

export interface KeptItem extends SweepItem {
  /** Why it stays, such as `uncommitted`, `unpushed`, `unreadable` or `in_use`. */
  why: string;
  detail: string;
}

export interface SweepResult {
  dryRun: boolean;
  removed: SweepItem[];
  kept: KeptItem[];
}

/** One fault in a config. It never repeats a value. */
export interface ConfigProblem {
  /** From the root of the config that was checked. */
  path: (string | number)[];
  code: string;
  message: string;
  hint: string;
}

export interface ValidationRequest {
  config: unknown;
  /** The mode that the binding's executor asks for, if any. */
  mode?: string | undefined;
  sandboxed?: boolean | undefined;
}

export interface ValidationResult {
  problems: ConfigProblem[];
  /** The mode that the config itself names, if any. */
  defaultMode?: string | undefined;
}

/**
 * A source of workspaces. Every provider guarantees that:
 *
 * 1. `acquire` is idempotent for an owner and a mode.
 * 2. A lease is on disk before anything is made for it.
 * 3. `lookup` makes, fetches and runs nothing, and refuses other owners' leases as `resource_not_found`.
 * 4. A failed setup throws `resource_setup` carrying the usable resource.
 * 5. `reconcile` can be repeated and survives restarts. It releases, retains, and retries failed cleanup.
 */
export interface ResourceProvider {
  acquire(acquisition: ResourceAcquisition): Promise<Resource>;
  lookup(lookup: ResourceLookup): Promise<Resource>;
  reconcile(request: ReconcileRequest): Promise<ReconcileResult>;
  /** Removes what release by owner does not reach, and says why the rest stays. */
  sweep?(request: SweepRequest): Promise<SweepResult>;
  validate?(request: ValidationRequest): Promise<ValidationResult>;
  /** Waits for running background work. */
  settled?(): Promise<void>;
  close?(): Promise<void>;
}

/** What a host tells a provider once, in process or out. */
export interface ProviderContext {
  /** The provider's own private folder: `<state>/resources/<type>`. */
  stateDir: string;
  /** What relative paths in its configs resolve against. */
  configDir?: string | undefined;
}

export type ProviderFactory = (context: ProviderContext) => ResourceProvider | Promise<ResourceProvider>;
