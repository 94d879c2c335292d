/** A work tree as it was recorded when we made it. Git is pinned to these real paths and never looks for its own. */
export interface WorkTree {
  /** `worktree`: linked to the user's repository. `clone`: a repository of its own, whose config is not trusted. */
  kind: "worktree" | "clone";
  dir: string;
  /** A worktree's admin directory, or a clone's `.git`. */
  gitDir: string;
  /** The same as `gitDir` for a clone. */
  commonDir: string;
}
