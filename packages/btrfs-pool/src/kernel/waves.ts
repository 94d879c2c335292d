/** After this long a wave is taken to be stuck behind somebody's data, and the next uses the threads that it leaves. */
const PATIENCE_MS = 100;

const waiting: (() => Promise<void>)[] = [];
let running = 0;
let patience: NodeJS.Timeout | undefined;

/**
 * Runs a call that may wait for a transaction commit. Such calls start in waves: those that start together join one
 * transaction. One of libuv's threads is always left for the program's other file work.
 */
export function inWave<T>(task: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.push(() => Promise.resolve().then(task).then(resolve, reject));
    advance();
  });
}

function advance(): void {
  if (patience && running > 0) return;
  clearTimeout(patience);
  patience = undefined;
  const width = Math.max(1, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1);
  const wave = waiting.splice(0, Math.max(width - running, 0));
  if (wave.length === 0) return;
  running += wave.length;
  patience = setTimeout(() => {
    patience = undefined;
    advance();
  }, PATIENCE_MS);
  for (const start of wave) {
    void start().then(() => {
      running--;
      advance();
    });
  }
}
