export type { InitOptions, InitResult, MountResult, PoolStatus, Qualification } from "@treelease/btrfs-pool";
export type { RunCode, RunObservation, RunResult, RunWorkspace } from "@treelease/executor";
export type {
  Changes,
  DamagedInfo,
  GitConfigInput,
  GitData,
  LeaseInfo,
  RescueInfo,
  WarmResult,
} from "@treelease/git-provider";
export type { Effect, EffectRecord, Finding, HygieneReview, Reviewer } from "@treelease/hygiene-review";
export type {
  CreatedWorktree,
  ManagedWorktree,
  ManagedWorktrees,
  WorktreeChanges,
  WorktreeFate,
  WorktreeInfo,
} from "@treelease/managed-worktree";
export type {
  Authority,
  Grant,
  ReferenceSource,
  ReferenceUsage,
  SourceProgress,
  SourceResult,
} from "@treelease/reference-source";
export {
  type ErrorCode,
  type ExecutionOutcome,
  isTreeleaseError,
  type LeaseFate,
  type OwnerStatus,
  type ProviderFactory,
  type Resource,
  type ResourceBroker,
  type ResourceOwner,
  type ResourceProvider,
  type ResourceRequest,
  type ResourceStatusFunc,
  type SweepResult,
  TreeleaseError,
  type WorkOutcome,
} from "@treelease/resource-contract";
export type {
  BindOptions,
  DaemonOptions,
  DoctorCheck,
  DoctorLevel,
  DoctorReport,
  Failure,
  FinishLeaseOptions,
  HistoryEntry,
  HistoryFilter,
  Host,
  HostOptions,
  HostRescues,
  Injectables,
  LeaseListOptions,
  ListOptions,
  Outcome,
  RunReport,
  RunRequest,
  SweepOptions,
  WarmOptions,
  Workspace,
  WorkspaceRequest,
} from "./api.js";
export { checkConfig, trustRepository } from "./config/commands.js";
export type {
  BindingConfig,
  ConfigDiagnostic,
  ConfigLocation,
  ConfigReport,
  ExecutorConfig,
  HostConfig,
  InstalledProvider,
  MaintenanceConfig,
  ResourceConfig,
  SandboxConfig,
  TrustResult,
} from "./config/types.js";
export { createHost, type OpenHostOptions, openHost } from "./create.js";
export type { ErrorInfo, HostEvent, HostEventType, HostListener } from "./events.js";
export { serveGitProvider } from "./providers/serve.js";
export type { HostPool } from "./storage/api.js";
export { type WithWorkspaceOptions, withWorkspace } from "./with-workspace.js";
