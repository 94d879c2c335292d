import type { Pool } from "@treelease/btrfs-pool";
import type { ErrorCode, LooseEnv } from "@treelease/resource-contract";

/** On whose behalf a request is made. It comes from the host, never from an agent's arguments. */
export interface Authority {
  tenant: string;
  principal: string;
}

/** The `reference` section of the config file. */
export interface ReferenceSettings {
  /** How long a successful access check stands. Default: 300. */
  validationSeconds?: number | undefined;
  /** How long after a successful refresh requests reuse the source. Default: 300. */
  refreshCooldownSeconds?: number | undefined;
  /** Acquisitions and refreshes at once, across all processes. Default: 2. */
  maxActive?: number | undefined;
  /** Origins admitted although they are plain http or not public, such as `http://127.0.0.1:3000`. */
  allowOrigins?: readonly string[] | undefined;
  /** What a grant can name. The password is read from the variable at each use. */
  credentials?: Readonly<Record<string, { username: string; passwordEnv: string }>> | undefined;
  /** Files, folders and links in one revision. Default: 500,000. */
  maxEntries?: number | undefined;
  /** How long a request waits for a turn or for another process's acquisition. Default: 600. */
  waitSeconds?: number | undefined;
  /** How long a server may stay silent. Default: 30. */
  stallSeconds?: number | undefined;
  /** Where `npm:` names are looked up. Default: `npm_config_registry`, else npm's own. */
  npmRegistry?: string | undefined;
}

export interface ReferenceSourceOptions extends ReferenceSettings {
  stateDir: string;
  /** Called only when storage is needed, so grants work without a pool. The caller closes the pool. */
  pool: () => Promise<Pool>;
  /** Holds passwords, and proxy and certificate settings. Default: `process.env`. */
  env?: LooseEnv | undefined;
  /** Milliseconds since the epoch. */
  now?: (() => number) | undefined;
  /** Finds a host name's addresses. The connection goes to one of those returned, after the check. */
  resolver?: ((hostname: string) => Promise<readonly string[]>) | undefined;
  /** Asked before each connection and redirect. True admits, false refuses, undefined leaves it to the default rule. */
  policy?: ((destination: Destination) => boolean | undefined | Promise<boolean | undefined>) | undefined;
  /** The host's own restrictions on who reads what, asked at every use. It can only refuse. */
  permits?: ((request: { authority: Authority; url: string }) => boolean | Promise<boolean>) | undefined;
}

export interface Destination {
  /** Such as `https://example.com`. */
  origin: string;
  /** Undefined when only a proxy can resolve the name. */
  address: string | undefined;
}

export interface ReferenceSource extends AsyncDisposable {
  readonly grants: Grants;
  /** Acquires, refreshes or reuses a source, and takes a reader lease on it. */
  get(request: SourceRequest): Promise<SourceLease>;
  /** What a sandbox of this authority may mount: the sources that it has asked for and may read now. It is live. */
  view(request: { authority: Authority; signal?: AbortSignal | undefined }): Promise<SourceView>;
  /** Every domain's sources, for the operator. Needs no pool. Never show it to an agent. */
  usage(): Promise<ReferenceUsage>;
  /** Removes what crashes left, and replaced trees that their last reader has left. It never refreshes. */
  reconcile(): Promise<void>;

  /**
   * Throws unless the authority may read the source now. Grants are read live, and the remote is asked once the last
   * check has lapsed. With `offline`, only what is known locally is checked: the domain, the grant and `permits`.
   * A refusal's `reason` is `not_authorized`; an outage is `resource_unavailable`.
   */
  authorize(request: AuthorizeRequest): Promise<void>;
  /**
   * Gets a source as `get` does, and runs `use` while its root can be neither evicted nor exchanged.
   * With a commit as `rev`, a cached branch or tag that stands at that commit serves without a fetch.
   */
  withRoot<T>(request: Omit<SourceRequest, "holdSeconds">, use: (root: SealedSource) => Promise<T>): Promise<T>;
  /** Ends a pin made by `SealedSource.pin`. A pin that is not there is no error. */
  unpin(sourceId: string, holderId: string): Promise<void>;
  /**
   * Runs `admit`, such as a reservation or a snapshot. If the pool has no room for it, evicts unused
   * source, least recently used first, and runs it again. If that cannot make room, nothing is evicted and the
   * refusal is thrown. It may be called inside `withRoot`.
   */
  withRoom<T>(options: { signal?: AbortSignal | undefined }, admit: () => Promise<T>): Promise<T>;

  /** Stops this instance's acquisitions and ends the leases that its process holds. Timed leases and pins stay. */
  close(): Promise<void>;
}

export interface GrantRequest extends Authority {
  /** A URL. It covers the repositories at or below it, by whole path segments. */
  prefix: string;
  /** A name under `credentials`. */
  credential: string;
}

export interface Grant extends GrantRequest {
  id: string;
  createdAt: string;
}

export interface Grants {
  /** Adding the same grant again returns the first. */
  add(grant: GrantRequest): Promise<Grant>;
  /**
   * Returns what it revoked: without `credential`, each grant of that prefix. Throws `resource_not_found` for none.
   * By then, the source that it gave access to has left running sandboxes too.
   */
  revoke(grant: Omit<GrantRequest, "credential"> & { credential?: string | undefined }): Promise<Grant[]>;
  list(filter?: { tenant?: string | undefined; principal?: string | undefined }): Promise<Grant[]>;
}

export interface SourceRequest {
  authority: Authority;
  /** An https URL, its ssh or scp spelling, or `npm:name[@version]`. */
  url: string;
  /** A branch, a tag or a full commit id. Default: the remote's default branch. */
  rev?: string | undefined;
  /** The lease lasts this long and outlives the process; 0 takes none. Default: until `release`, `close` or exit. */
  holdSeconds?: number | undefined;
  /** Where `npm:name` finds the installed version. Default: the working directory. */
  projectDir?: string | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: SourceProgress) => void) | undefined;
}

export interface SourceProgress {
  phase: "resolving" | "validating" | "waiting" | "fetching" | "checking-out" | "publishing";
  /** While fetching. */
  receivedBytes?: number;
}

/** Plain data, fit for `--json` and for an agent. */
export interface SourceResult {
  /** Read-only, and the same path after a refresh. For an npm package, its folder in the repository. */
  dir: string;
  /** The repository's normalised URL. */
  url: string;
  commit: string;
  visibility: Visibility;
  freshness: "fresh" | "stale";
  /** The last successful refresh, in ISO 8601. */
  refreshedAt: string;
  /** Why the source is stale. */
  refreshError?: { code: ErrorCode; message: string; hint: string };
  /** When a timed lease ends. */
  heldUntil?: string;
  /** For `npm:`. `directory` is relative to `repositoryDir`, and empty at the top. */
  package?: { name: string; version: string; directory: string; repositoryDir: string };
}

/** The methods are not enumerable, so spreading or serialising it gives the plain result. */
export interface SourceLease extends SourceResult, AsyncDisposable {
  release(): Promise<void>;
}

export type Visibility = "public" | "private";

export interface SourceView extends AsyncDisposable {
  /**
   * The one folder to mount, read-only: `--ro-bind SOURCE TARGET`. Every `dir` that this authority is given is valid
   * there, also one that it asks for later. Never mount `target` itself, which holds everybody's source.
   */
  mount: { source: string; target: string };
  /** Until then, or until the process ends, nothing that the view began with is evicted. */
  release(): Promise<void>;
}

/** Names a source. Plain data that holds no secret and grants nothing: store it with a worktree. */
export interface SourceRef {
  id: string;
  url: string;
  visibility: Visibility;
}

export interface AuthorizeRequest {
  authority: Authority;
  source: SourceRef;
  offline?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * A published root: a read-only subvolume, valid only inside `withRoot`.
 *
 *     tree/         The files, as readers see them: no `.git`, and a link that could lead outside is a plain file.
 *     git/          A shallow git directory, detached at `commit`, with an index that is valid for `tree/`.
 *                   It has no remote, hook or credential, and only objects that were fetched in this sharing domain.
 *     source.json   What `prepare` needs.
 */
export interface SealedSource extends Omit<SourceResult, "heldUntil"> {
  source: SourceRef;
  /** The subvolume to snapshot. */
  rootPath: string;
  /**
   * Turns a new, writable snapshot of `rootPath` into a repository with the commit's true content, and returns its
   * work tree, `<snapshotPath>/tree`. It moves `git/` to `tree/.git`, restores the links and dates the index so that
   * git need not read the files. It starts no process and writes no file's content.
   * Call it before anything else writes to the snapshot.
   */
  prepare(snapshotPath: string): Promise<string>;
  /** Durably keeps the source from eviction until `unpin`. `holderId` is a plain name, such as a worktree's id. */
  pin(holderId: string): Promise<void>;
}

export interface SourceUsage extends SourceRef {
  /** `HEAD` for the default branch. */
  rev: string;
  /** Whose it is, when private. */
  owner?: Authority;
  commit: string;
  dir: string;
  /** As allocated after its last refresh. */
  bytes: number;
  refreshedAt: string;
  lastUsedAt: string;
  /** Whether a reader lease protects it. */
  isLeased: boolean;
  /** The holders of its pins. */
  pins: string[];
}

export interface ReferenceUsage {
  sources: SourceUsage[];
  totalBytes: number;
  /** Of sources that no lease or pin protects. */
  evictableBytes: number;
  /** Acquisitions and refreshes running now, in any process. */
  active: number;
  maxActive: number;
  grants: number;
}
