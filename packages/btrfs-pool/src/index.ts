export { noPoolError, PoolFullError } from "./errors.js";
export { flushVolume } from "./kernel/filesystem.js";
export { mayHoldSubvolumes, readStamp } from "./kernel/stamps.js";
export { openPool } from "./pool.js";
export { qualifyPool } from "./qualify.js";
export type {
  AdmissionOptions,
  InitOptions,
  InitResult,
  MountOptions,
  MountResult,
  OpenOptions,
  Pool,
  PoolProblem,
  PoolSpace,
  PoolStatus,
  Qualification,
  ReclaimOptions,
  ReclaimResult,
  RecoveryResult,
  Removable,
  Reservation,
  ReservationRequest,
  ReservationStatus,
  Root,
  RootOptions,
  RootUsage,
  SnapshotOptions,
} from "./types.js";
export { initPool } from "./volume/init.js";
export { mountPool, unmountPool } from "./volume/mount.js";
