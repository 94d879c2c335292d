export {
  copyIndex,
  moveIndex,
  pointHead,
  type Registration,
  readRegisteredDir,
  registerWorktree,
  unregisterWorktree,
  writeGitFiles,
  writeUnregisteredAdminDir,
} from "./admin-dir.js";
export { checkOutTree, moveTree, refreshIndex, removeUntracked, smudgeAgain, type TreeMove } from "./check-out.js";
export { type ConfigEntry, formatConfig, GitConfig, readConfig, setConfig } from "./config.js";
export { readCachedConfig } from "./config-cache.js";
export { copyObjects, holdsUnreached, initGitDir, installLfsHooks, type ObjectCopy } from "./copy-objects.js";
export { diffTrees, type TreeChange } from "./diff-trees.js";
export { type FastForward, fastForward, hasUncommittedChanges } from "./fast-forward.js";
export { askDefaultBranch, fetchRefspecs, listRemoteRefs, type RemoteRequest, readRemoteUrls } from "./fetch.js";
export { filterIgnored, filterTracked, listTracked, listUntracked, markSkipWorktree } from "./files.js";
export { findHook, resolveConfigPath } from "./hook.js";
export { findMainCheckout, locateRepository, type RepositoryLocation } from "./locate.js";
export { translateRevision } from "./own-head.js";
export { withWorkers } from "./parallel.js";
export { readBranchFiles, readLooseRef } from "./ref-files.js";
export {
  countDivergence,
  createBranch,
  isValidRefName,
  type ListedRef,
  listRefs,
  readSymbolicRef,
  resolveCommits,
} from "./refs.js";
export { measureChanges, measureCheckout, measureObjects } from "./sizes.js";
export { type DeclaredSubmodule, initSubmodules, type SubmoduleOptions } from "./submodules.js";
export { findBranchUser } from "./worktree-list.js";
