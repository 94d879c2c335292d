export type {
  ChangesRequest,
  CreatedWorktree,
  CreateRequest,
  DamagedWorktree,
  ManagedWorktree,
  ManagedWorktrees,
  ManagedWorktreesOptions,
  RetentionReason,
  Worker,
  WorktreeChanges,
  WorktreeFate,
  WorktreeInfo,
  WorktreeRequest,
  WorktreeSettings,
  WorktreeState,
} from "./api.js";
export type { WorktreeFindings } from "./review/types.js";
export { createManagedWorktrees } from "./service.js";
