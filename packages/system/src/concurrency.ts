import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { abortedError, throwIfAborted } from "@treelease/resource-contract";

/** Maps with at most `limit` calls running. After a failure none starts, and the running ones end before it is thrown. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < items.length) {
      const index = next++;
      try {
        results[index] = await map(items[index] as Item);
      } catch (error) {
        next = items.length;
        throw error;
      }
    }
  };
  await allFinished(Array.from({ length: Math.min(limit, items.length) }, work));
  return results;
}

/** Maps with many quick synchronous steps, giving the event loop a turn every millisecond. */
export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  map: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let sliceEnd = performance.now() + 1;
  for (const item of items) {
    results.push(map(item));
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + 1;
  }
  return results;
}

/** `Promise.all` that fails only once every task has ended, so that cleanup never races a straggler. */
export async function allFinished<const Tasks extends readonly unknown[]>(
  tasks: Tasks,
): Promise<{ -readonly [Index in keyof Tasks]: Awaited<Tasks[Index]> }> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

export async function sleep(durationMs: number, signal?: AbortSignal): Promise<void> {
  await delay(durationMs, undefined, { signal }).catch(() => throwIfAborted(signal));
}

/** Stops waiting when the signal fires. The task itself goes on, for whoever else waits for it. */
export function untilAborted<T>(task: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return task;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(abortedError(signal));
    task.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
  });
}
