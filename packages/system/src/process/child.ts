import { spawn } from "node:child_process";
import { channel } from "node:diagnostics_channel";
import type { Readable, Writable } from "node:stream";
import type { Env } from "@treelease/resource-contract";
import { startWithoutFork } from "./posix-spawn.js";

export interface ChildRequest {
  program: string;
  args: readonly string[];
  cwd: string | undefined;
  env: Env;
  hasInput: boolean;
}

export interface Exit {
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
}

/** A running program that leads a session of its own. */
export interface Child {
  pid: number;
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  exited: Promise<Exit>;
}

/** Node's own `child_process` channel does not hear of a program that is started without a fork. */
const started = channel("treelease:process");

/** Starts a program, or gives the reason why it could not be started. */
export function startChild(request: ChildRequest): Child | Promise<NodeJS.ErrnoException> {
  try {
    const child = startWithoutFork(request) ?? startWithNode(request);
    if (!(child instanceof Promise))
      started.publish({ program: request.program, pid: child.pid, exited: child.exited });
    return child;
  } catch (error) {
    return Promise.resolve(error as NodeJS.ErrnoException);
  }
}

function startWithNode({ program, args, cwd, env, hasInput }: ChildRequest): Child | Promise<NodeJS.ErrnoException> {
  const child = spawn(program, args, {
    cwd,
    env,
    detached: true,
    stdio: [hasInput ? "pipe" : "ignore", "pipe", "pipe"],
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined || !stdout || !stderr) return new Promise((resolve) => child.once("error", resolve));
  const exited = new Promise<Exit>((resolve) =>
    child.once("exit", (exitCode, signal) => resolve({ exitCode, signal })),
  );
  return { pid, stdin, stdout, stderr, exited };
}
