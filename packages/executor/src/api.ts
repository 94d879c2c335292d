import type { Env, Log, ResourceBroker, ResourceOwner, TreeleaseError } from "@treelease/resource-contract";

export interface ExecutorOptions {
  /** The executor's own private folder, for its run records and logs. Sandboxes never see it. */
  stateDir: string;
}

/** What a sandboxed command gets besides its workspace, the system's folders and its own install. Paths are absolute. */
export interface SandboxOptions {
  /** Share the machine's network, loopback included. Default: no network. */
  network?: boolean | undefined;
  readOnly?: readonly string[] | undefined;
  writable?: readonly string[] | undefined;
  /**
   * Read-only folders that the host vouches for, such as reference source. They may lie inside hidden ones.
   * A pair shows the folder `source` in place of the folder `target`.
   */
  views?: readonly (string | { source: string; target: string })[] | undefined;
  /** Never visible, whatever else is, but for the workspace and the views: the state directory, checkouts, the pool. */
  hide?: readonly string[] | undefined;
  /** Default: `bwrap`, from this process's PATH. */
  bubblewrap?: string | undefined;
}

export interface RunRequest {
  /** One owner is one run: asking again joins it, or returns its result. */
  owner: ResourceOwner;
  /** The program and its arguments. No shell reads them, and no record holds them. */
  command: readonly string[];
  /** Where the workspace comes from. Not together with `dir`. */
  broker?: ResourceBroker | undefined;
  /** Where to run without a broker. Default: the current directory. */
  dir?: string | undefined;
  mode?: string | undefined;
  params?: Record<string, unknown> | undefined;
  /** A later segment (1, 2, ...) of the same execution: its workspace is looked up, not acquired. */
  resume?: { ref: string; segment: number } | undefined;
  /** Start from this process's whole environment, less git's repository variables. Ignored in a sandbox. */
  inheritEnv?: boolean | undefined;
  /** The binding's variables, over the provider's layer. */
  env?: Env | undefined;
  /** Names of this process's variables to pass on, over `env`. */
  passEnv?: readonly string[] | undefined;
  /** Over `passEnv`. Their values are masked in the log. */
  secrets?: Env | undefined;
  /** The host's own `TREELEASE_*` variables. */
  trustedEnv?: Env | undefined;
  sandbox?: SandboxOptions | undefined;
  /**
   * `log` (default): no input, and output goes to the run's log. `inherit`: the command gets this process's input,
   * output and terminal, and until `run` returns, SIGINT, SIGQUIT, SIGTERM and SIGHUP go to it and do not end us.
   */
  stdio?: "log" | "inherit" | undefined;
  /** With `inherit`: the command prints to standard error, which leaves standard output to this process. */
  stdoutToStderr?: boolean | undefined;
  /** Counted from the command's start, and enforced even if the host dies. Default: none. */
  timeoutSeconds?: number | undefined;
  /** How long SIGTERM gets before SIGKILL. Default: 2. */
  graceSeconds?: number | undefined;
  /** Past this, the log keeps its beginning and its end. Default: 16 MiB. */
  maxLogBytes?: number | undefined;
  /** Also hears the provider's explanation. */
  log?: Log | undefined;
  /** Hears of the workspace before the command starts. If it throws, the command does not start. */
  onWorkspace?: ((workspace: RunWorkspace) => void | Promise<void>) | undefined;
  /** Cancels the run. */
  signal?: AbortSignal | undefined;
}

/** A resource without its environment: safe to store. */
export interface RunWorkspace {
  ref: string;
  kind: string;
  dir: string;
  data: Record<string, unknown>;
  summary: string;
}

export type RunCode =
  | "completed"
  /** A status other than 0, or a signal. */
  | "command_failed"
  /** With exit code 127. */
  | "command_not_found"
  /** With exit code 126. */
  | "command_not_executable"
  | "timeout"
  | "cancelled"
  | "workspace_setup_failed"
  | "workspace_unavailable"
  | "workspace_no_space"
  | "sandbox_unavailable"
  /** The host died before the command started. */
  | "interrupted"
  /** The supervisor died too, as in a reboot, so the exit status is not known. */
  | "lost";

export interface RunResult {
  outcome: "completed" | "failed" | "cancelled";
  code: RunCode;
  /** One line for people. A full-disk refusal is given whole. */
  summary: string;
  /** Another attempt cannot do better. */
  permanent: boolean;
  /** At most one is set; neither if the command never ran or was lost. A run cancelled by a signal has the signal. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  /** Why the command never started: the fields of a `TreeleaseError`. */
  error?: RunError | undefined;
  workspace?: RunWorkspace | undefined;
  /** The run's processes are confirmed gone. If not, `observe` keeps trying. */
  excluded: boolean;
  logPath: string;
  startedAt: string;
  endedAt: string;
}

export type RunError = ReturnType<TreeleaseError["toJSON"]>;

/** `execution` and `excluded` are those of the contract's `OwnerStatus`. */
export interface RunObservation {
  owner: ResourceOwner;
  segment: number;
  /** `pending` until the command starts. */
  execution: "pending" | "running" | RunResult["outcome"];
  excluded: boolean;
  /** The command's, while it runs. */
  pid?: number | undefined;
  workspace?: RunWorkspace | undefined;
  logPath: string;
  startedAt: string;
  result?: RunResult | undefined;
}

export interface Executor {
  /**
   * Records the intent, acquires, starts the command and waits until its processes are gone. Only an invalid request
   * or an unusable state directory throws; every other failure is a result.
   */
  run(request: RunRequest): Promise<RunResult>;
  /** Waits for a run that any process started. `signal` ends the waiting, not the run. `undefined`: no such run. */
  adopt(owner: ResourceOwner, options?: { signal?: AbortSignal | undefined }): Promise<RunResult | undefined>;
  /** The run's state now, settling it if its host and supervisor have died. Throws for a damaged record. */
  observe(owner: ResourceOwner): Promise<RunObservation | undefined>;
  /** Stops a run that any process started, and waits for its result. */
  cancel(owner: ResourceOwner): Promise<RunResult | undefined>;
  /** Observes every run that has a readable record. */
  list(): Promise<RunObservation[]>;
  /** Deletes the record and the log of a run that is done. Answers false, and keeps them, for one that is not. */
  forget(owner: ResourceOwner): Promise<boolean>;
}
