import { type Pool, PoolFullError, type Reservation } from "@treelease/btrfs-pool";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import type { Context } from "../context.js";
import { evictableBytes, withRoom } from "./eviction.js";

/** Enough for an empty root and a small change. */
const LEAST_STEP_BYTES = 512 * 1024;

/** A download has outgrown the free room, and evicting for it might be in vain: its size must be learnt first. */
export class SizeUnknown extends Error {
  constructor(readonly attainableBytes: number) {
    super("The download's size is not known.");
  }
}

/** Keeps an acquisition's writes within reserved room. A download's size is unknown, so it reserves step by step. */
export class Budget {
  /** The root that is written, once it exists. */
  root: string | undefined;
  reservation: Reservation | undefined;
  readonly #context: Context;
  readonly #pool: Pool;
  readonly #signal: AbortSignal;
  #leftBytes = 0;
  #isClosed = false;

  constructor(context: Context, pool: Pool, signal: AbortSignal) {
    this.#context = context;
    this.#pool = pool;
    this.#signal = signal;
  }

  /** Makes sure of room for a known amount, by eviction if that is enough. */
  async ensure(bytes: number): Promise<void> {
    const neededBytes = Math.min(bytes + LEAST_STEP_BYTES, this.#pool.perRootBytes);
    if (neededBytes <= this.#leftBytes) return;
    await withRoom(this.#context, { signal: this.#signal }, () => this.#reserve(neededBytes));
  }

  /** Makes the root that is written, by eviction if the pool has no quota group for it. */
  async open(path: string, make: (reservation: Reservation | undefined) => Promise<unknown>): Promise<void> {
    await withRoom(this.#context, { signal: this.#signal }, () => make(this.reservation));
    this.root = path;
  }

  /** Call before writing a piece of a download. */
  async spend(bytes: number): Promise<void> {
    if (bytes >= this.#leftBytes) await this.#takeStep(Math.max(bytes, LEAST_STEP_BYTES));
    this.#leftBytes -= bytes;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#release();
  }

  async #release(): Promise<void> {
    await this.reservation?.release();
    this.reservation = undefined;
    this.#leftBytes = 0;
  }

  async #takeStep(leastBytes: number): Promise<void> {
    const { perRootBytes } = this.#pool;
    const attempt = (bytes: number, waitMs?: number): Promise<PoolFullError | undefined> =>
      this.#reserve(Math.max(leastBytes, Math.floor(bytes)), waitMs).then(
        () => undefined,
        (error: unknown) => (error instanceof PoolFullError ? error : Promise.reject(error)),
      );
    // What is free goes first, half at a time, so that a neighbour is not starved.
    const tight = await attempt(perRootBytes / 8, 0);
    const full = tight && (await attempt(tight.space.availableBytes / 2));
    if (!full) return;
    const evictable = await evictableBytes(this.#context, this.#signal);
    if (evictable < full.missingBytes) throw full;
    throw new SizeUnknown(full.space.balanceBytes + evictable);
  }

  async #reserve(bytes: number, waitMs?: number): Promise<void> {
    await this.#release();
    const request = { bytes, purpose: "reference source", root: this.root, waitMs, signal: this.#signal };
    this.reservation = await this.#pool.reserve(request);
    this.#leftBytes = bytes;
    // Git can fail while a step for its input is under way.
    if (this.#isClosed) await this.#release();
  }
}

/** The pool's own refusal gives figures that other domains' activity moves, so they are for the operator alone. */
export function noRoom(neededBytes: number): TreeleaseError {
  const message = `The pool has no room for this source, which needs ${formatBytes(neededBytes)} or more, and evicting what is unused would not make it.`;
  return new TreeleaseError("resource_exhausted", message, {
    hint: "Release sources and worktrees that are no longer needed. treelease doctor shows what holds the space.",
    reason: "pool_full",
  });
}
