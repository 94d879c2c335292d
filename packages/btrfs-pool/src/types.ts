/** A mounted pool. Every path is absolute, and lies in one of its areas. */
export interface Pool {
  /** The real path of the mount point. */
  readonly path: string;
  readonly ceilingBytes: number;
  readonly perRootBytes: number;

  /** One small read. False also when another volume is mounted there. */
  isMounted(): Promise<boolean>;
  /** Throws `resource_unavailable` with the reason `pool_unmounted`. Every call below begins with it. */
  assertMounted(): Promise<void>;
  /** Works on a full pool and with quotas off. It changes nothing. */
  status(): Promise<PoolStatus>;
  /** Makes a top-level folder if it is missing, and returns its path. Only roots in it are under a limit. */
  area(name: string): Promise<string>;

  /** An empty root. Missing parent folders are made. It appears whole, or not at all; a taken path is refused. */
  create(path: string, options?: RootOptions): Promise<Root>;
  /**
   * A root that shares all of `source`, sealed or not. Calls made together share commits.
   *
   * For a series of generations, write in ONE lasting root and publish `sealed` snapshots of it. A chain of writable
   * snapshots strands a quota group for each link that is deleted while the next shares its data, and only root can
   * remove those.
   */
  snapshot(source: string, path: string, options?: SnapshotOptions): Promise<Root>;
  /** Flushes a root and makes it read-only. */
  seal(path: string): Promise<void>;
  /** Swaps two roots in one step. Sealed roots must be in one folder. */
  exchange(first: string, second: string): Promise<void>;
  /** Never replaces anything, commits nothing, and works at the limit. A sealed root stays in its folder. */
  rename(from: string, to: string): Promise<void>;
  /**
   * Deletes a root, sealed or not, with the subvolumes nested in it. A missing root is no error; a mount inside is.
   * It does not wait for the space. Names that start with a dot, beside a root, are the pool's: skip them in listings.
   */
  delete(path: string): Promise<void>;
  /** Undefined when there is no root at the path. */
  inspect(path: string): Promise<RootUsage | undefined>;
  /**
   * Names a root's present state, at a cost that does not grow with it: any change in it gives another name. Undefined
   * while it has data to write back, and when there is no root.
   */
  stampOf(path: string): Promise<string | undefined>;

  /** Sets room aside for work in progress, or throws a `PoolFullError`. Release it when the work ends. */
  reserve(request: ReservationRequest): Promise<Reservation>;
  /** Waits, for a bounded time, until deleted roots have given back what they will. */
  reclaim(options?: ReclaimOptions): Promise<ReclaimResult>;
  /** Finishes what killed processes left half done. For a maintenance pass; a pool short of room does it unasked. */
  recover(): Promise<RecoveryResult>;
  /** Releases the reservations that this handle still holds. */
  close(): Promise<void>;
}

export interface AdmissionOptions {
  /** Asked only for a refusal, which then lists what could go. */
  removable?: (() => Promise<readonly Removable[]>) | undefined;
  /** The longest wait for deleted space before a refusal. It ends early when none is coming. Default: 10 s. */
  waitMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface Removable {
  /** How a person would name it. */
  name: string;
  bytes?: number | undefined;
}

export interface RootOptions extends AdmissionOptions {
  /** What the root allocates is taken from this reservation. Without one, the pool need only have room for an empty root. */
  reservation?: Reservation | undefined;
  /**
   * - `"own"`, the default: `perRootBytes` for this root and the subvolumes nested in it.
   * - `{ sharedWith }`: one limit for this root and that one, which must outlive the call.
   * - `"ceiling"`: only the pool's ceiling, for a tree that nothing untrusted writes.
   */
  limit?: "own" | "ceiling" | { sharedWith: string } | undefined;
}

export interface SnapshotOptions extends RootOptions {
  /** Read-only from the start. */
  sealed?: boolean | undefined;
}

export interface Root {
  path: string;
  /** The subvolume's number. It follows the root through a rename or an exchange. */
  id: number;
  limitBytes: number;
}

export interface RootUsage extends Root {
  sealed: boolean;
  /** What this subvolume wrote and is still allocated or about to be. What it inherited as a snapshot is not in it. */
  ownBytes: number;
  /** What counts against `limitBytes`: also nested subvolumes, and roots, even deleted ones, that share the limit. */
  chargedBytes: number;
}

export interface ReservationRequest extends AdmissionOptions {
  bytes: number;
  /** Shown in status and in refusals, so it must name nothing private. */
  purpose: string;
  /** An existing root that the work writes in place. New roots are tied by `RootOptions.reservation`. */
  root?: string | undefined;
}

export interface Reservation {
  readonly id: string;
  readonly bytes: number;
  /** May be called again. */
  release(): Promise<void>;
}

export interface ReclaimOptions {
  /** Stop as soon as this much is available. */
  neededBytes?: number | undefined;
  /** Default: 10 s. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface ReclaimResult {
  /** By how much allocation was seen to fall during the call. */
  freedBytes: number;
  availableBytes: number;
  timedOut: boolean;
}

export interface RecoveryResult {
  /** Creations that were undone and deletions that were finished. */
  operations: number;
  reservations: number;
  /** Empty quota groups of deleted roots that were removed. Only root can. */
  groups: number;
  /** What could not be finished, and why. */
  failures: string[];
}

export interface PoolSpace {
  ceilingBytes: number;
  /** Allocated on the volume, shared extents once and all metadata included, plus writes still in memory. */
  usedBytes: number;
  /** Reserved and not yet written. */
  reservedBytes: number;
  /** What a new reservation can have: the least that the ceiling, the volume and its backing store allow. */
  availableBytes: number;
  /** The same, but negative by as much as the pool is overdrawn. */
  balanceBytes: number;
  limitedBy: "ceiling" | "volume" | "backing";
  /** The file system that holds the image. `freeBytes` leaves out what the pool has been promised. */
  backing?: { image: string; freeBytes: number; headroomBytes: number } | undefined;
}

export interface ReservationStatus {
  id: string;
  purpose: string;
  bytes: number;
  outstandingBytes: number;
  /** `orphaned`: its holder died, and some process still uses its root. */
  state: "held" | "orphaned";
  pid: number;
}

export interface PoolStatus extends PoolSpace {
  path: string;
  uuid: string;
  perRootBytes: number;
  /** How many roots can have a limit of their own at once. */
  maxRoots: number;
  /** The state directory that the pool belongs to. */
  stateDir: string | undefined;
  reservations: ReservationStatus[];
  /** Why nothing is admitted. Empty for a healthy pool, even a full one. */
  problems: PoolProblem[];
}

export interface PoolProblem {
  message: string;
  hint: string;
}

export interface OpenOptions {
  path: string;
  stateDir: string;
}

export interface InitOptions {
  /** The image file to make. Leave it out to adopt the empty, dedicated Btrfs volume that is mounted at `mount`. */
  image?: string | undefined;
  mount: string;
  /** Default: 10 GiB. */
  ceilingBytes?: number | undefined;
  /** Default: 2 GiB, or the ceiling if that is less. */
  perRootBytes?: number | undefined;
  /** What admission leaves free on the file system that holds the image. Default: 1 GiB, or the ceiling if less. */
  headroomBytes?: number | undefined;
  /** The service's user, by name or number. Default: whoever ran sudo, else the caller. */
  owner?: string | number | undefined;
}

export interface InitResult {
  path: string;
  image: string | undefined;
  uuid: string;
  /** `updated`: it was a pool already, and keeps its content and every setting that was not given. */
  action: "created" | "adopted" | "updated";
  ceilingBytes: number;
  perRootBytes: number;
  ownerUid: number;
  /** The line for /etc/fstab that mounts it at boot. */
  fstab: string;
}

export interface MountOptions {
  /** The mount point, which remembers its image: no state directory is needed. */
  path: string;
}

export interface MountResult {
  path: string;
  /** False when it was so already. */
  changed: boolean;
}

export interface Qualification {
  ok: boolean;
  /** In the order run. They stop at the first failure. */
  checks: { name: string; ok: boolean; detail: string; hint?: string }[];
}
