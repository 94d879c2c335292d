import { TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";

/** The host's calls in progress, so that closing can wait for them and refuse new ones. */
export class Calls {
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  readonly #refusal: TreeleaseError | undefined;

  /** With a `refusal`, every call fails with it. */
  constructor(refusal?: TreeleaseError) {
    this.#refusal = refusal;
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  assertOpen(): void {
    if (this.#refusal) throw this.#refusal;
    if (!this.closing.aborted) return;
    throw new TreeleaseError("resource_unavailable", "The host is closed.", {
      hint: "Create another host on the same state directory; it finds every lease.",
      reason: "closed",
    });
  }

  async track<T>(call: () => Promise<T>): Promise<T> {
    this.assertOpen();
    const running = (async () => call())();
    this.#running.add(running);
    try {
      return await running;
    } catch (error) {
      throw toTreeleaseError(error);
    } finally {
      this.#running.delete(running);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error("the host is closing."));
    await Promise.allSettled(this.#running);
  }
}
