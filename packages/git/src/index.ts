export { redact, withoutCredentials } from "./redact.js";
export { extendGit, type GitContext, GitError, type GitSetting, gitBaselineEnv } from "./runner.js";
export { configureSnapshot } from "./snapshot/configure.js";
export { type Committer, hostCommitter } from "./snapshot/identity.js";
export * from "./source/index.js";
export * from "./unsaved/index.js";
export * from "./verbs/index.js";
export { type GitVersion, gitVersion } from "./version.js";
export type { WorkTree } from "./work-tree.js";
