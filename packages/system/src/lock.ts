import { constants, fstatSync } from "node:fs";
import { readFile, stat, unlink } from "node:fs/promises";
import { constants as osConstants } from "node:os";
import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { allFinished } from "./concurrency.js";
import { unlessMissing } from "./errno.js";
import { withParentDir } from "./files/durable.js";
import { closeFile, openFile, writeSmallFile } from "./files/small.js";
import { libc } from "./libc.js";

/** Proof of holding a kernel lock. The kernel frees it when the holder dies, and never before. */
export interface HeldLock {
  readonly path: string;
  release(): Promise<void>;
}

export interface LockOptions {
  /** Shared holders exclude only an exclusive one. */
  shared?: boolean | undefined;
  /** The wait for any one holder. A queue that moves is waited for ten times as long. Default: one minute. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** What the lock guards, for the message of a waiter that gives up. */
  what?: string | undefined;
}

const LOCK_SH = 1;
const LOCK_EX = 2;
const LOCK_NB = 4;
const MAX_POLL_MS = 25;
const MAX_TURNS = 10;

export async function withLock<T>(path: string, options: LockOptions, use: (held: HeldLock) => Promise<T>): Promise<T> {
  const held = await acquireLock(path, options);
  try {
    return await use(held);
  } finally {
    await held.release();
  }
}

/** Waits for a lock by polling: a blocking call would take one of libuv's four threads for as long. */
export async function acquireLock(path: string, options: LockOptions = {}): Promise<HeldLock> {
  const { timeoutMs = 60_000, signal, what = path } = options;
  const startedAt = performance.now();
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, MAX_POLL_MS)) {
    throwIfAborted(signal);
    const held = await tryLock(path, options);
    if (held) return held;
    const waitedMs = performance.now() - startedAt;
    if (waitedMs >= timeoutMs && (waitedMs >= timeoutMs * MAX_TURNS || !(await hasChangedHands(path, timeoutMs)))) {
      const pid = Number.parseInt((await unlessMissing(readFile(path, "utf8"))) ?? "", 10);
      const holder = pid > 0 ? `process ${pid}` : "another process";
      throw new TreeleaseError(
        "resource_unavailable",
        `Waited ${Number((waitedMs / 1000).toFixed(1))} s for ${what}: ${holder} holds it.`,
        {
          hint: `Try again when ${holder} has finished. If it is stuck, resume it or end it.`,
          reason: "lock_timeout",
        },
      );
    }
    await releasedHereOrAfter(path, pauseMs);
  }
}

/** Takes a lock if it is free now. Its file exists only while it is held, or after a holder was killed. */
export async function tryLock(
  path: string,
  { shared }: Pick<LockOptions, "shared"> = {},
): Promise<HeldLock | undefined> {
  for (;;) {
    const fd = await withParentDir(path, () => openFile(path, constants.O_RDWR | constants.O_CREAT, 0o600));
    let held: HeldLock | undefined;
    try {
      if (!flock(fd, shared ? LOCK_SH : LOCK_EX)) return undefined;
      const { ino } = fstatSync(fd, { bigint: true });
      // The last holder may have unlinked this file between our open and our flock. The pid is a courtesy to waiters:
      // a full disk must not keep cleanup from taking a lock.
      const [isCurrent] = await allFinished([isAt(path, ino), writeSmallFile(fd, `${process.pid}\n`).catch(() => {})]);
      if (!isCurrent) continue;
      let released: Promise<void> | undefined;
      held = { path, release: () => (released ??= release(fd, path, ino)) };
      return held;
    } finally {
      if (!held) await closeFile(fd);
    }
  }
}

async function release(fd: number, path: string, ino: bigint): Promise<void> {
  try {
    // Only a sole holder may unlink. Upgrading lets go of a shared lock first, so the file is checked again.
    if (flock(fd, LOCK_EX) && (await isAt(path, ino))) await unlessMissing(unlink(path));
  } finally {
    await closeFile(fd);
    waiters.get(path)?.values().next().value?.();
  }
}

/** Each holder writes its pid as it takes the lock. */
async function hasChangedHands(path: string, withinMs: number): Promise<boolean> {
  const stats = await unlessMissing(stat(path));
  return stats === undefined || Date.now() - stats.mtimeMs < withinMs;
}

async function isAt(path: string, ino: bigint): Promise<boolean> {
  return (await unlessMissing(stat(path, { bigint: true })))?.ino === ino;
}

let nativeFlock: ((fd: number, operation: number) => number) | undefined;

function flock(fd: number, mode: number): boolean {
  const { koffi, library } = libc();
  nativeFlock ??= library.func("int flock(int fd, int operation)");
  if (nativeFlock(fd, mode | LOCK_NB) === 0) return true;
  const errno = koffi.errno();
  if (errno === osConstants.errno.EWOULDBLOCK || errno === osConstants.errno.EINTR) return false;
  throw new TreeleaseError("resource_unsupported", `The file system refused a lock (errno ${errno}).`, {
    hint: "Keep the state directory on a local file system that supports flock.",
  });
}

const waiters = new Map<string, Set<() => void>>();

function releasedHereOrAfter(path: string, pauseMs: number): Promise<void> {
  return new Promise((resolve) => {
    const queue = waiters.getOrInsert(path, new Set());
    const wake = (): void => {
      clearTimeout(timer);
      queue.delete(wake);
      if (queue.size === 0) waiters.delete(path);
      resolve();
    };
    const timer = setTimeout(wake, pauseMs);
    queue.add(wake);
  });
}
