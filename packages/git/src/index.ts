export { redact, withoutCredentials } from "./redact.js";
export { extendGit, type GitContext, GitError, type GitSetting, gitBaselineEnv } from "./runner.js";
export type { WorkTree } from "./work-tree.js";
