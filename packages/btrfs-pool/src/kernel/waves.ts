interface Waiter {
  start(): Promise<void>;
}

const waiting: Waiter[] = [];
let isRunning = false;

/**
 * Runs a call that waits for a transaction commit. Such calls start in waves: those that start together join one
 * transaction, and a wave leaves one of libuv's threads free for the program's other file work.
 */
export function inWave<T>(task: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.push({ start: () => task().then(resolve, reject) });
    if (!isRunning) void runWaves();
  });
}

async function runWaves(): Promise<void> {
  isRunning = true;
  const width = Math.max(1, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1);
  while (waiting.length > 0) await Promise.all(waiting.splice(0, width).map((waiter) => waiter.start()));
  isRunning = false;
}
