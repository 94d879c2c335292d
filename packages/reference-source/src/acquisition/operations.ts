import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { untilAborted } from "@treelease/system";
import type { SourceProgress } from "../api.js";

export interface Waiter {
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: SourceProgress) => void) | undefined;
}

/** What an operation has in place of any one waiter's signal and listener. */
export interface Running {
  signal: AbortSignal;
  report(progress: SourceProgress): void;
}

interface Operation {
  result: Promise<unknown>;
  controller: AbortController;
  waiters: Set<Waiter>;
  progress?: SourceProgress;
}

/** This instance's work in progress. Requests with one name share an operation, which stops when the last one leaves. */
export class Operations {
  readonly #joinable = new Map<string, Operation>();
  readonly #unfinished = new Set<Promise<unknown>>();
  readonly #chores = new Set<Promise<unknown>>();
  #isClosed = false;

  async join<T>(name: string, request: Waiter, run: (running: Running) => Promise<T>): Promise<T> {
    this.assertOpen();
    throwIfAborted(request.signal);
    const operation = this.#joinable.get(name) ?? this.#start(name, run);
    const waiter = { onProgress: request.onProgress };
    operation.waiters.add(waiter);
    if (operation.progress) tell(waiter, operation.progress);
    try {
      return await untilAborted(operation.result as Promise<T>, request.signal);
    } finally {
      operation.waiters.delete(waiter);
      if (operation.waiters.size === 0 && this.#joinable.get(name) === operation) {
        this.#joinable.delete(name);
        operation.controller.abort(request.signal?.reason);
        await Promise.allSettled([operation.result]);
      }
    }
  }

  /** Tidying that no request waits for. What it fails to do is left to the next refresh or to `reconcile`. */
  addChore(chore: Promise<unknown>): void {
    track(this.#chores, chore);
  }

  async choresDone(): Promise<void> {
    await Promise.allSettled(this.#chores);
  }

  assertOpen(): void {
    if (!this.#isClosed) return;
    throw new TreeleaseError("resource_unavailable", "This reference source has been closed.", {
      hint: "Create another.",
      permanent: true,
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { controller } of this.#joinable.values()) controller.abort(new Error("the service is closing"));
    await Promise.allSettled(this.#unfinished);
    await this.choresDone();
  }

  #start(name: string, run: (running: Running) => Promise<unknown>): Operation {
    const controller = new AbortController();
    const report = (progress: SourceProgress): void => {
      operation.progress = progress;
      for (const waiter of operation.waiters) tell(waiter, progress);
    };
    const result = Promise.resolve({ signal: controller.signal, report })
      .then(run)
      .finally(() => this.#joinable.get(name) === operation && this.#joinable.delete(name));
    const operation: Operation = { result, controller, waiters: new Set() };
    this.#joinable.set(name, operation);
    track(this.#unfinished, result);
    return operation;
  }
}

export function tell({ onProgress }: Waiter, progress: SourceProgress): void {
  try {
    onProgress?.(progress);
  } catch {
    // One waiter's listener must not fail an acquisition that others share.
  }
}

function track(tasks: Set<Promise<unknown>>, task: Promise<unknown>): void {
  tasks.add(task);
  void Promise.allSettled([task]).then(() => tasks.delete(task));
}
