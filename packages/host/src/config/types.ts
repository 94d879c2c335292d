import type { WorktreeSettings } from "@treelease/managed-worktree";
import type { ReferenceSettings } from "@treelease/reference-source";
import type { ConfigProblem, Env } from "@treelease/resource-contract";

/** The config file. `createHost` takes the same object. */
export interface HostConfig {
  $schema?: string | undefined;
  /** Default: `treelease` in the XDG state folder. */
  stateDir?: string | undefined;
  bindings?: Record<string, BindingConfig> | undefined;
  /** A scope's binding replaces the top-level one of the same name, whole. */
  scopes?: Record<string, { bindings?: Record<string, BindingConfig> | undefined }> | undefined;
  providers?: Record<string, InstalledProvider> | undefined;
  maintenance?: MaintenanceConfig | undefined;
  pool?: { path: string } | undefined;
  reference?: ReferenceSettings | undefined;
  worktrees?: WorktreeSettings | undefined;
}

export interface BindingConfig {
  /** Absent or null: commands run without a workspace. */
  resource?: ResourceConfig | null | undefined;
  executor?: ExecutorConfig | undefined;
}

export interface ResourceConfig {
  /** `git`, or a name under `providers`. */
  provider: string;
  config?: Record<string, unknown> | undefined;
  /** Variables of the host that the provider's own commands get. The run does not get them. */
  passEnv?: readonly string[] | undefined;
}

export interface ExecutorConfig {
  /** The mode that it asks for. It wins over the resource's own. */
  mode?: string | undefined;
  sandbox?: boolean | SandboxConfig | undefined;
  env?: Env | undefined;
  /** Variables of the host that the run gets. */
  passEnv?: readonly string[] | undefined;
  timeoutSeconds?: number | undefined;
}

export interface SandboxConfig {
  network?: boolean | undefined;
  readOnly?: readonly string[] | undefined;
  writable?: readonly string[] | undefined;
}

/** A provider that an installed package's manifest declares. It runs in a process of its own. */
export interface InstalledProvider {
  /** The package's folder, or its name as the config's folder resolves it. */
  package: string;
}

export interface MaintenanceConfig {
  /** Default: 5. */
  reconcileSeconds?: number | undefined;
  /** Default: six hours. */
  sweepSeconds?: number | undefined;
  /** Finished executions kept, besides those that a lease needs. Default: 1,000. */
  historyLimit?: number | undefined;
}

/** Where the command line finds its config. */
export interface ConfigLocation {
  /** Default: `treelease/config.json` in the XDG config folder, if it is there. */
  configFile?: string | undefined;
  /** Wins over the config's. */
  stateDir?: string | undefined;
  /** Default: the working directory. */
  cwd?: string | undefined;
}

export interface ConfigDiagnostic extends ConfigProblem {
  /** `path` as people write it: `bindings.default.resource`. Empty for the whole file. */
  at: string;
  file?: string | undefined;
}

export interface ConfigReport {
  /** There are no problems. Warnings never change it. */
  ok: boolean;
  /** The files that were read. */
  files: string[];
  problems: ConfigDiagnostic[];
  warnings: ConfigDiagnostic[];
}

export interface TrustResult {
  /** The repository's `treelease.json`. */
  file: string;
  /** Of its content. Any edit ends the trust. */
  digest: string;
  /** The settings that needed trust, to show to the person who gave it. */
  settings: { at: string; value: unknown }[];
}
