import type { LooseEnv } from "@treelease/resource-contract";
import type { GitSetting } from "../runner.js";

export interface CallOptions {
  env?: LooseEnv | undefined;
  signal?: AbortSignal | undefined;
}

export interface GuardOptions extends CallOptions {
  /** Settings of the user's own checkout, such as its filters. Only for a clone; a worktree reads them itself. */
  trustedSettings?: readonly GitSetting[] | undefined;
}

/** Paths relative to the work tree, each with its `fingerprintFile` value, or `DELETED`. */
export type Fingerprints = Record<string, string>;

export interface LooseFileOptions extends GuardOptions {
  /** Gitignore patterns for the ignored paths that are no work. Default: `DEFAULT_DISPOSABLE`. */
  disposable?: readonly string[] | undefined;
  /** The files that we put there. One that still has its fingerprint is no work. */
  untouched?: Readonly<Fingerprints> | undefined;
}

export interface UnpushedOptions extends CallOptions {
  /** Such as `refs/remotes/origin/main`. Commits that were squash-merged or rebased into it are no work. */
  base?: string | undefined;
  /** For a clone: the common directory of the user's checkout, whose refs outlive it. */
  survivor?: string | undefined;
}

export interface InspectOptions extends LooseFileOptions, UnpushedOptions {
  /** The commit that the tree was handed out at. */
  start: string;
  /** Refs below this do not count as surviving: they are this tree's own rescue, which may be unfinished. */
  ignoredPrefix?: string | undefined;
  /** From `listPublished`. What these refs reach is pushed, though no remote-tracking branch says so. */
  published?: ReadonlyMap<string, string> | undefined;
}

export interface CleanInspection {
  state: "clean";
  head: string;
  /** Without `refs/heads/`. */
  branch?: string;
}

export interface UnsavedInspection {
  state: "unsaved";
  head: string;
  branch?: string;
  /** How many paths are unsaved: edited, staged, deleted, untracked, or in a submodule or a nested repository. */
  files: number;
  /** How many commits (and tags of its own) no surviving ref reaches. */
  commits: number;
  /** The git operations that are paused, such as `rebase`. */
  operations: string[];
  /** Whether the commits are all that is unsaved. */
  onlyCommits: boolean;
  /** The first unsaved paths, for people. */
  paths: string[];
  /** The size of the unsaved files. */
  bytes: number;
  /** Changes whenever the unsaved work does. */
  fingerprint: string;
  /** What it was inspected with, so that saving looks at the same things. */
  criteria: Omit<InspectOptions, keyof CallOptions>;
}

export interface UnknownInspection {
  state: "unknown";
  reason: string;
}

export type Inspection = CleanInspection | UnsavedInspection | UnknownInspection;

/** A rescue's small description. Its lists are in the manifest in `filesDir`. */
export interface SavedWork {
  /** The kind of tree that it came from. */
  kind: "worktree" | "clone";
  /** Inspect a restored tree with this start. With `head` for its start, the rescued commits would be no work. */
  start: string;
  head: string;
  branch?: string;
  refPrefix: string;
  files: number;
  commits: number;
  /** What its files take. */
  bytes: number;
}

export interface SaveOptions extends CallOptions {
  /** The common directory of the repository that takes the commits. */
  into: string;
  /** Such as `refs/treelease/rescued/<id>/`. */
  refPrefix: string;
  /** A folder for this rescue alone. Its parent is made if it is missing. */
  filesDir: string;
  maxBytes?: number | undefined;
}

export interface SavedLocation extends CallOptions {
  /** The common directory that it was saved into. */
  from: string;
  filesDir: string;
}

export interface SaveBranchOptions extends CallOptions {
  branch: string;
  /** The common directory of the user's checkout. */
  survivor: string;
  /** Takes the commits when `branch` has moved on or is checked out. */
  fallbackBranch: string;
  /** Commits that were squash-merged or rebased into this ref need no saving. */
  base?: string | undefined;
}

export interface ExportedWork {
  dir: string;
  /** Absent when there were no commits to export. */
  bundle?: string;
  files: number;
  commits: number;
  bytes: number;
}

export type ChangeStatus = "added" | "modified" | "deleted" | "untracked" | "ignored";

export interface Changes {
  start: string;
  head: string;
  /** How many commits HEAD has beyond `start`. */
  commits: number;
  paths: { path: string; status: ChangeStatus }[];
  /** From `start` to the files as they are, for `git apply`. Ignored files are never in it. */
  patch?: string;
}

export interface ChangesOptions extends InspectOptions {
  patch?: boolean | undefined;
  /** A longer patch is refused. Default: 64 MiB. */
  maxPatchBytes?: number | undefined;
}
