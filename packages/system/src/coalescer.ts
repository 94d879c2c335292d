import { throwIfAborted } from "@treelease/resource-contract";
import { untilAborted } from "./concurrency.js";

export type BatchRun<Item, Result> = (items: Item[], signal: AbortSignal) => Promise<Result>;

interface Batch<Item, Result> {
  items: Item[];
  waiting: number;
  controller: AbortController;
  result: Promise<Result>;
}

/**
 * Lets concurrent requests with one key share a run. By default a request only joins a run that starts after it,
 * so a shared answer is never older than its question. A run is aborted when its last waiter leaves.
 */
export class Coalescer<Item, Result> {
  readonly #open = new Map<string, Batch<Item, Result>>();
  readonly #last = new Map<string, Promise<unknown>>();
  readonly #joinsRunning: boolean;

  /** With `joinsRunning`, for a key that says all there is to the question, a request also joins a run that has begun. */
  constructor({ joinsRunning = false } = {}) {
    this.#joinsRunning = joinsRunning;
  }

  async join(key: string, item: Item, run: BatchRun<Item, Result>, signal?: AbortSignal): Promise<Result> {
    throwIfAborted(signal);
    const batch = this.#open.get(key) ?? this.#openBatch(key, run);
    batch.items.push(item);
    batch.waiting++;
    try {
      return await untilAborted(batch.result, signal);
    } finally {
      if (--batch.waiting === 0 && signal?.aborted) {
        if (this.#open.get(key) === batch) this.#open.delete(key);
        batch.controller.abort(signal.reason);
      }
    }
  }

  #openBatch(key: string, run: BatchRun<Item, Result>): Batch<Item, Result> {
    const items: Item[] = [];
    const controller = new AbortController();
    const result = (this.#last.get(key) ?? Promise.resolve()).then(() => {
      throwIfAborted(controller.signal);
      const close = (): unknown => this.#open.get(key) === batch && this.#open.delete(key);
      if (!this.#joinsRunning) close();
      return run(items, controller.signal).finally(close);
    });
    const ended: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#last.get(key) === ended && this.#last.delete(key));
    const batch: Batch<Item, Result> = { items, waiting: 0, controller, result };
    this.#last.set(key, ended);
    this.#open.set(key, batch);
    return batch;
  }
}
