import type { RunObservation, RunResult, RunWorkspace } from "@treelease/executor";
import type { Changes, DamagedInfo, GitParams, LeaseInfo, RescueInfo, WarmResult } from "@treelease/git-provider";
import type { ReferenceSourceOptions } from "@treelease/reference-source";
import type {
  Env,
  ExecutionOutcome,
  LeaseFate,
  Log,
  LooseEnv,
  ProviderFactory,
  ReconcileResult,
  Resource,
  ResourceBroker,
  ResourceOwner,
  ResourceProvider,
  ResourceStatusFunc,
  SweepResult,
  WorkOutcome,
} from "@treelease/resource-contract";
import type { DiskSpace } from "@treelease/system";
import type { HostConfig, InstalledProvider, MaintenanceConfig } from "./config/types.js";
import type { ErrorInfo, HostEventType, HostListener } from "./events.js";
import type { Storage } from "./storage/api.js";

/** What a program can give a host, and a file cannot. */
export interface Injectables {
  /** The runtime's own record of its owners. Default: the host's run journal. */
  status?: ResourceStatusFunc | undefined;
  /**
   * A stable name for `status`. Only a host with this name judges the leases acquired under it.
   * Default, given a `stateDir`: `runtime`.
   */
  statusId?: string | undefined;
  /** Reconcile and sweep on timers, which never keep the process alive. Default: true. */
  background?: boolean | undefined;
  onEvent?: HostListener | undefined;
  /** What relative paths resolve against. Default: the working directory. */
  configDir?: string | undefined;
  /** Where `passEnv` names, passwords and XDG folders are read. Default: `process.env`. */
  env?: LooseEnv | undefined;
  /** Milliseconds since the epoch. */
  now?: (() => number) | undefined;
  diskSpace?: ((path: string) => Promise<DiskSpace>) | undefined;
}

export interface HostOptions extends Omit<HostConfig, "providers" | "reference">, Injectables {
  providers?: Record<string, InstalledProvider | ResourceProvider | ProviderFactory> | undefined;
  reference?: Omit<ReferenceSourceOptions, "stateDir" | "pool" | "env" | "now"> | undefined;
}

export interface Host extends Storage, AsyncDisposable {
  /** Its real path. */
  readonly stateDir: string;

  /** The broker for one attempt, or `undefined` when its binding has no resource. The owner is live until `finish`. */
  bind(owner: ResourceOwner, options?: BindOptions): ResourceBroker | undefined;
  /** Binds and acquires in one step, making up the ids that are not given. Live until `finish`. */
  acquire(request?: WorkspaceRequest): Promise<Workspace>;
  /** Ends an execution, and its work if `work` is given. Releases what is due, and returns each lease's fate. */
  finish(owner: ResourceOwner, outcome: Outcome): Promise<LeaseFate[]>;
  /** Ends a lease's execution and its work. Here and below, a `ref` can be a unique prefix or the lease's directory. */
  finishLease(ref: string, options?: FinishLeaseOptions): Promise<LeaseFate[]>;
  /** Calls `use` in a workspace. The outcome follows from whether it throws. */
  withWorkspace<T>(request: WorkspaceRequest, use: (workspace: Workspace) => T | Promise<T>): Promise<T>;
  /** Runs a command in a workspace, or joins the run of this very owner. A failure to acquire is a result too. */
  run(request: RunRequest): Promise<RunReport>;
  /** Waits for a run that any process started, and finishes it. `undefined` when there is no such run. */
  adopt(owner: ResourceOwner, options?: { signal?: AbortSignal | undefined }): Promise<RunReport | undefined>;
  /** Stops a run that any process started, and finishes it. One that has ended keeps its result. */
  cancel(owner: ResourceOwner): Promise<RunReport | undefined>;
  /** A run's state now. Its `execution` and `excluded` are what a `status` function needs. */
  observe(owner: ResourceOwner): Promise<RunObservation | undefined>;

  /** The git provider's leases, whoever judges them. */
  list(options?: LeaseListOptions): Promise<LeaseInfo[]>;
  get(ref: string): Promise<LeaseInfo>;
  changes(ref: string, options?: { patch?: boolean | undefined; signal?: AbortSignal | undefined }): Promise<Changes>;
  /** The run journal's executions, newest first. */
  history(filter?: HistoryFilter): Promise<HistoryEntry[]>;
  readonly rescues: HostRescues;
  /** Makes every git binding's spares now. */
  warm(options?: WarmOptions): Promise<WarmResult[]>;

  reconcile(options?: { signal?: AbortSignal | undefined }): Promise<ReconcileResult & { failures: Failure[] }>;
  sweep(options?: SweepOptions): Promise<SweepResult & { failures: Failure[] }>;
  /** For a short-lived program: reconciles and sweeps if that is due, else only looks at the schedule. It never throws. */
  maintain(): Promise<void>;
  /** Maintains on timers, and keeps the process alive, until `signal` fires or the host is closed. */
  daemon(options?: DaemonOptions): Promise<void>;
  /** Looks, and changes nothing. */
  doctor(): Promise<DoctorReport>;

  /** Returns a function that unsubscribes. */
  on(listener: HostListener): () => void;
  on<Type extends HostEventType>(type: Type, listener: HostListener<Type>): () => void;
  /** Waits for running background work. Idle timers do not count. */
  settled(): Promise<void>;
  /** Waits for acquisitions and passes in progress. It ends no owner and stops no run: both outlive the host. */
  close(): Promise<void>;
}

export interface BindOptions {
  /** Default: `default`. */
  binding?: string | undefined;
  /** The caller will confine its command, although the binding does not say so. */
  sandbox?: boolean | undefined;
}

export interface WorkspaceRequest extends BindOptions, Pick<GitParams, "branch" | "base" | "fetch"> {
  /** Default: the binding's executor's, else its resource's, else `fresh`, or `clone` in a sandbox. */
  mode?: string | undefined;
  /** Default: `default`; without a configured binding, a name made from the repository's path. */
  scopeId?: string | undefined;
  /** With one, `run` and `withWorkspace` end only the execution, so the next attempt finds its workspace. */
  workId?: string | undefined;
  executionId?: string | undefined;
  params?: Record<string, unknown> | undefined;
  log?: Log | undefined;
  signal?: AbortSignal | undefined;
}

export interface Workspace extends Resource {
  owner: ResourceOwner;
}

export interface Outcome {
  execution: ExecutionOutcome;
  /** Without one, the work goes on. */
  work?: WorkOutcome | "running" | "pending" | undefined;
}

export interface FinishLeaseOptions {
  /** Default: `completed`. */
  outcome?: WorkOutcome | undefined;
  /** Another execution of the lease's work, in place of the one that acquired it last. */
  executionId?: string | undefined;
}

export interface RunRequest extends WorkspaceRequest {
  command: readonly string[];
  /** `log` (default) sends output to the run's log. `inherit` passes input, output, terminal and signals through. */
  stdio?: "log" | "inherit" | undefined;
  /** With `inherit`: the command prints to standard error, which leaves standard output to this process. */
  stdoutToStderr?: boolean | undefined;
  /** Over the binding's. */
  env?: Env | undefined;
  /** Like `env`, but masked in the log. */
  secrets?: Env | undefined;
  timeoutSeconds?: number | undefined;
  /** A later segment (1, 2, ...) of the same execution: its workspace is looked up, not acquired. */
  resume?: { ref: string; segment: number } | undefined;
  /** A sandbox also gets a read-only view of the reference source that this authority may read. */
  authority?: { tenant: string; principal: string } | undefined;
}

export interface RunReport extends RunResult {
  owner: ResourceOwner;
  /** What became of the owner's leases. */
  leases: LeaseFate[];
}

export interface HistoryFilter {
  scopeId?: string | undefined;
  workId?: string | undefined;
  /** Default: 50. */
  limit?: number | undefined;
}

export interface HistoryEntry {
  owner: ResourceOwner;
  /** What started it. */
  kind: "acquire" | "callback" | "run";
  execution: ExecutionOutcome | "running";
  work: WorkOutcome | "running";
  startedAt: string;
  endedAt?: string | undefined;
  workspace?: RunWorkspace | undefined;
  /** Of a run. */
  result?: Pick<RunResult, "code" | "summary" | "exitCode" | "signal" | "logPath"> | undefined;
}

export interface ListOptions {
  /** Hears of each record that cannot be read, and so is not in the list. `doctor` reports them too. */
  onDamaged?: ((record: DamagedInfo) => void) | undefined;
}

export interface LeaseListOptions extends ListOptions {
  /** Look for unsaved work again. */
  inspect?: boolean | undefined;
  /** Only those of the checkouts that this host's bindings name. */
  served?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Calling it lists the rescues, oldest first, as `list` does. An `id` can be a unique prefix. */
export interface HostRescues {
  (options?: ListOptions): Promise<RescueInfo[]>;
  list(options?: ListOptions): Promise<RescueInfo[]>;
  /** A workspace with the rescue's commits and files, live until `finish`. The rescue stays until it is dropped. */
  restore(
    id: string,
    options?: Pick<WorkspaceRequest, "workId" | "executionId" | "log" | "signal">,
  ): Promise<Workspace>;
  /** Writes a bundle of its commits and its loose files into a new folder. */
  export(id: string, toDir: string): Promise<void>;
  drop(id: string): Promise<RescueInfo>;
  dropOlderThan(ageSeconds: number): Promise<RescueInfo[]>;
}

export interface WarmOptions extends Pick<WorkspaceRequest, "mode" | "sandbox" | "log" | "signal"> {
  /** Default: the default scope, and each one under `scopes`. */
  scopeId?: string | undefined;
}

export interface SweepOptions {
  dryRun?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** The intervals win over the config's. */
export interface DaemonOptions extends Pick<MaintenanceConfig, "reconcileSeconds" | "sweepSeconds"> {
  signal?: AbortSignal | undefined;
}

/** A part of a pass that failed as a whole. The other parts went on. */
export interface Failure extends ErrorInfo {
  /** A provider's type, or `journal`, `pool`, `reference` or `worktrees`. */
  source: string;
}

export type DoctorLevel = "ok" | "info" | "warn";

export interface DoctorCheck {
  name: "resources" | "records" | "rescues" | "config" | "git" | "sandbox" | "pool" | "reference" | "worktrees";
  level: DoctorLevel;
  /** A stable word. For `resources`: `ok`, `retained`, `spare_kept`, `cleanup_failed`, `reconcile_failed`, `sweep_failed`. */
  state: string;
  detail: string;
  /** One line for each thing that it is about. */
  items: string[];
  hint?: string | undefined;
}

export interface DoctorReport {
  /** No check warns. */
  ok: boolean;
  stateDir: string;
  checks: DoctorCheck[];
}
