import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { libc, sleep } from "@treelease/system";
import type { Exit } from "../run/endings.js";
import type { RunLog } from "../run/log.js";
import { HOST_STDIO, type Launch, type Order } from "./order.js";

export interface Command {
  pid: number;
  exited: Promise<Exit>;
  /** Logs the rest of the output. Answers false if a sandbox failed before it reached the command. */
  finish(): Promise<boolean>;
}

const DRAIN_MS = 1000;

export async function startCommand({ launch, attachment }: Order, log: RunLog): Promise<Command> {
  const { program, args, cwd, env, sandbox } = launch;
  const pipe = attachment === "log" ? openPipe() : undefined;
  const standard = pipe ? (["ignore", pipe.writeEnd, pipe.writeEnd] as const) : HOST_STDIO;
  const child = spawn(program, args, {
    cwd,
    env,
    detached: attachment !== "terminal",
    stdio: [...standard, ...(sandbox ? (["pipe", "pipe", "pipe"] as const) : [])],
  });
  const exited = new Promise<Exit>((resolve) =>
    child.once("exit", (exitCode, signal) => resolve({ exitCode, signal })),
  );
  // Whoever is at the other end of a pipe must see it close when the command closes it.
  for (const fd of pipe ? [pipe.writeEnd] : HOST_STDIO) closeSync(fd);
  await once(child, "spawn");
  const copied = pipe && copyToLog(pipe.readEnd, log);
  const didStart = sandbox ? feedBubblewrap(child, sandbox) : true;
  return {
    pid: child.pid ?? Number.NaN,
    exited,
    // A process that got away unnoticed may hold the pipe for ever.
    finish: () =>
      Promise.race([Promise.all([didStart, copied]).then(([did]) => did), sleep(DRAIN_MS).then(() => true)]),
  };
}

// Node's own "pipes" are sockets, on which `echo > /dev/stderr` fails. One pipe also keeps both streams in order.
function openPipe(): { readEnd: number; writeEnd: number } {
  const { library } = libc();
  const ends = new Int32Array(2);
  const O_CLOEXEC = 0o2000000;
  const failed =
    process.platform === "linux"
      ? library.func("int pipe2(int *ends, int flags)")(ends, O_CLOEXEC)
      : library.func("int pipe(int *ends)")(ends);
  if (failed) throw Object.assign(new Error("Could not open a pipe."), { code: "EMFILE" });
  const [readEnd = -1, writeEnd = -1] = ends;
  return { readEnd, writeEnd };
}

async function copyToLog(fd: number, log: RunLog): Promise<void> {
  for await (const chunk of new Socket({ fd, readable: true, writable: false })) await log.write(chunk);
}

/** Bubblewrap reports an exit code only for a command that it did start. */
async function feedBubblewrap(child: ChildProcess, sandbox: NonNullable<Launch["sandbox"]>): Promise<boolean> {
  const [options, filter, report] = child.stdio.slice(3) as [Socket, Socket, Socket];
  // If it dies without reading them, its missing report says so.
  options.on("error", () => {}).end(sandbox.options);
  filter.on("error", () => {}).end(sandbox.filter);
  return (await text(report).catch(() => "")).includes('"exit-code"');
}
