import { Socket } from "node:net";
import type { Readable } from "node:stream";
import { abortedError, type Env, formatBytes, TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { type Child, type Exit, startChild } from "./child.js";
import { stopGroup } from "./stop.js";

export interface RunOptions {
  cwd?: string | undefined;
  /** The whole environment: nothing is inherited. */
  env: Env;
  input?: string | Uint8Array | Readable | undefined;
  /** The whole group is stopped after this long. Default: 30 minutes. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Takes standard output as it comes, in place of the result's `stdout`. If it throws, the group is stopped. */
  onStdout?: ((chunk: Buffer) => void) | undefined;
  onStderr?: ((chunk: Buffer) => void) | undefined;
  /** Hears the pid, which is also the id of the group. */
  onSpawn?: ((pid: number) => void) | undefined;
  /** More collected output than this stops the group. Default: 256 MiB. */
  maxOutputBytes?: number | undefined;
  /** What errors call the command. Default: the program. */
  name?: string | undefined;
}

export interface RunResult extends Exit {
  stdout: Buffer;
  /** The last 64 KiB. */
  stderr: string;
}

const STDERR_TAIL_BYTES = 64 * 1024;
const DRAIN_MS = 100;
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Runs a program in a session of its own, so that it has no terminal to prompt on and can be stopped with all
 * its children. A deadline or an abort throws, but only once the group is gone. Any exit status is a result.
 */
export async function runProcess(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { cwd, env, input, signal, timeoutMs = 30 * 60_000, maxOutputBytes = 2 ** 28, name = program } = options;
  throwIfAborted(signal);
  const child = startChild({ program, args, cwd, env, hasInput: input !== undefined });
  if (child instanceof Promise) throw spawnFailure(program, options, await child);
  const { pid } = child;

  let failure: { error: unknown; stopped: Promise<unknown> } | undefined;
  let isOver = false;
  const fail = (error: unknown): void => {
    if (!isOver) failure ??= { error, stopped: stopGroup(pid) };
  };
  const guarded = (listener: (chunk: Buffer) => void) => (chunk: Buffer) => {
    try {
      if (!failure && !isOver) listener(chunk);
    } catch (error) {
      fail(error);
    }
  };

  const chunks: Buffer[] = [];
  let outputBytes = 0;
  let stderr = Buffer.alloc(0);
  const collect = (chunk: Buffer): void => {
    chunks.push(chunk);
    outputBytes += chunk.length;
    if (outputBytes <= maxOutputBytes) return;
    throw new TreeleaseError("resource_exhausted", `${name} printed more than ${formatBytes(maxOutputBytes)}.`, {
      hint: "Ask for less at a time.",
      reason: "output_limit",
    });
  };
  child.stdout.on("data", guarded(options.onStdout ?? collect));
  child.stderr.on(
    "data",
    guarded((chunk) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_TAIL_BYTES);
      options.onStderr?.(chunk);
    }),
  );
  if (child.stdin) {
    // A program may exit without reading its input; its exit status says whether that is a failure.
    child.stdin.on("error", () => {});
    if (typeof input === "string" || input instanceof Uint8Array) child.stdin.end(input);
    else input?.on("error", fail).pipe(child.stdin);
  }

  const abort = (): void => signal && fail(abortedError(signal));
  signal?.addEventListener("abort", abort);
  const timer = setTimeout(
    () =>
      fail(
        new TreeleaseError("resource_unavailable", `${name} timed out after ${timeoutMs / 1000} s and was stopped.`, {
          hint: "Find out what it waits for, or allow it more time.",
          reason: "timeout",
        }),
      ),
    Math.min(timeoutMs, MAX_TIMER_MS),
  );
  try {
    options.onSpawn?.(pid);
  } catch (error) {
    fail(error);
  }

  const exit = await drained(child);
  isOver = true;
  clearTimeout(timer);
  signal?.removeEventListener("abort", abort);
  for (const pipe of [child.stdout, child.stderr]) if (pipe instanceof Socket && !pipe.destroyed) pipe.unref();
  if (failure) {
    await failure.stopped;
    throw failure.error;
  }
  return { ...exit, stdout: Buffer.concat(chunks), stderr: stderr.toString() };
}

/** Waits until a child has exited and its output has been read. */
async function drained({ exited, stdout, stderr }: Child): Promise<Exit> {
  const closed = [stdout, stderr].map(
    (pipe) => new Promise((resolve) => pipe.once("end", resolve).on("error", resolve)),
  );
  const exit = await exited;
  await new Promise((resolve) => {
    // A daemon that it started may hold the pipes for ever. What the program itself wrote is in them by now, and
    // a timer followed by a full turn of the loop has read it, however late the loop runs.
    const timer = setTimeout(() => setImmediate(() => setImmediate(resolve)), DRAIN_MS);
    Promise.all(closed).then(() => resolve(clearTimeout(timer)));
  });
  return exit;
}

function spawnFailure(
  program: string,
  { name = program, cwd }: RunOptions,
  error: NodeJS.ErrnoException,
): TreeleaseError {
  // Node's own complaint about a NUL quotes the value, which may be a secret.
  const isBadValue = error.code === "ERR_INVALID_ARG_VALUE";
  const why = isBadValue ? "an argument or a variable is empty or holds a NUL" : error.code;
  return new TreeleaseError("resource_unavailable", `Could not start ${name}${cwd ? ` in ${cwd}` : ""}: ${why}.`, {
    hint: `Check that ${program} is installed and on PATH, and that the directory exists.`,
    reason: "spawn_failed",
    cause: isBadValue ? undefined : error,
  });
}
