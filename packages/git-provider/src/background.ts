/** The provider's work that no caller waits for. It starts only in quiet times, and never keeps a program alive by waiting. */
export class Background {
  readonly #running = new Set<Promise<unknown>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #controllers = new Map<string, AbortController>();
  readonly #unawaited = new Map<string, Promise<unknown>>();
  #callers = 0;
  #isClosed = false;

  /** Runs something that a caller waits for. Scheduled work holds off meanwhile. */
  async foreground<T>(work: () => Promise<T>): Promise<T> {
    this.#callers++;
    try {
      return await work();
    } finally {
      this.#callers--;
    }
  }

  /** Tracks a task that reports its own failures. */
  track(task: Promise<unknown>): void {
    const tracked: Promise<unknown> = task.catch(() => {}).finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
  }

  /** Runs a task after a quiet delay. Scheduling the same key again starts the delay anew. */
  schedule(key: string, delayMs: number, task: (signal: AbortSignal) => Promise<unknown>): void {
    if (this.#isClosed) return;
    clearTimeout(this.#timers.get(key));
    const start = (): void => {
      this.#timers.delete(key);
      if (this.#callers > 0 || this.#controllers.has(key)) {
        this.schedule(key, Math.max(delayMs, 20), task);
        return;
      }
      const controller = new AbortController();
      this.#controllers.set(key, controller);
      const running = task(controller.signal).finally(() => {
        this.#controllers.delete(key);
        this.#unawaited.delete(key);
      });
      this.#unawaited.set(key, running);
      this.track(running);
    };
    this.#timers.set(key, setTimeout(start, delayMs).unref());
  }

  /** The task that is running under a key, for the first who asks: what it makes is enough for one. */
  claimRunning(key: string): Promise<unknown> | undefined {
    const running = this.#unawaited.get(key);
    this.#unawaited.delete(key);
    return running;
  }

  /** Drops a scheduled task, and aborts it if it has started. */
  cancel(key: string): void {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    this.#controllers.get(key)?.abort();
  }

  async settled(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  /** Cancels every task, and waits until those that had started have cleaned up. */
  cancelAll(): Promise<void> {
    for (const key of [...this.#timers.keys(), ...this.#controllers.keys()]) this.cancel(key);
    return this.settled();
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.cancelAll();
  }
}
