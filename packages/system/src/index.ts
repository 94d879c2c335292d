export { type BatchRun, Coalescer } from "./coalescer.js";
export { allFinished, mapConcurrently, mapInSlices, sleep, untilAborted } from "./concurrency.js";
export { unlessDamaged } from "./damaged.js";
export { digestOf, digestOfFile, randomId } from "./digest.js";
export { hasErrno, unlessMissing } from "./errno.js";
export { hasOwnAttributes } from "./files/attributes.js";
export {
  makeDir,
  makePrivateDir,
  syncPath,
  type WriteOptions,
  withParentDir,
  writeAtomically,
} from "./files/durable.js";
export { type DiskSpace, diskSpaceAt, listMounts, type Mount, mountOf, mountsInside } from "./files/mounts.js";
export { isInside, pathExists } from "./files/paths.js";
export { assertNoMountInside, removeTree } from "./files/remove-tree.js";
export { openFile, readSmallText, writeSmallFile } from "./files/small.js";
export { findLinked, findTouched, isTouched, writeStamp } from "./files/touched.js";
export { digestOfTree } from "./files/tree-digest.js";
export { versionOf } from "./files/version.js";
export { type TreeWatch, watchTree } from "./files/watch.js";
export { assertSupportedPlatform, type Libc, libc } from "./libc.js";
export { acquireLock, type HeldLock, type LockOptions, tryLock, withLock } from "./lock.js";
export {
  currentBootId,
  identifyProcess,
  identifySelf,
  isProcessIdentity,
  type Liveness,
  livenessOf,
  type ProcessIdentity,
} from "./process/identity.js";
export { type RunOptions, type RunResult, runProcess } from "./process/run.js";
export { type StopOptions, stopGroup, stopProcesses } from "./process/stop.js";
export { listProcesses, type ProcessEntry } from "./process/table.js";
export { findHolders, findStrays, findUsers, type StrayOptions, stopStrays, vacate } from "./process/users.js";
export { type DamagedRecord, isRecordId, type RecordListing, RecordStore, type RecordStoreOptions } from "./records.js";
