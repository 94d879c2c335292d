import { StringDecoder } from "node:string_decoder";
import { redact } from "@treelease/git";
import { type Env, type Log, messageOf, throwIfAborted } from "@treelease/resource-contract";
import { runProcess } from "@treelease/system";

export interface Command {
  /** For messages, such as `setup`. */
  name: string;
  program: string;
  args: string[];
  cwd: string;
  env: Env;
  timeoutMs: number;
  log?: Log | undefined;
  signal?: AbortSignal | undefined;
}

const MAX_LINE_LENGTH = 64 * 1024;

export function shell(script: string): Pick<Command, "program" | "args"> {
  return { program: "/bin/sh", args: ["-c", script] };
}

/** Runs a command of the operator's in a group of its own. Answers why it failed, without its output, which can hold secrets. */
export async function runCommand({ program, args, log, ...options }: Command): Promise<string | undefined> {
  const [stdout, stderr] = [lineWriter(log), lineWriter(log)];
  try {
    const { exitCode, signal } = await runProcess(program, args, {
      ...options,
      onStdout: stdout.write,
      onStderr: stderr.write,
    });
    if (exitCode === 0) return undefined;
    return signal ? `${options.name} was ended by ${signal}.` : `${options.name} exited with status ${exitCode}.`;
  } catch (error) {
    throwIfAborted(options.signal);
    return messageOf(error);
  } finally {
    stdout.end();
    stderr.end();
  }
}

/** Logs whole lines, as a URL's password could otherwise slip through in two halves. */
function lineWriter(log: Log | undefined): { write(chunk: Buffer): void; end(): void } {
  const decoder = new StringDecoder();
  let pending = "";
  return {
    write(chunk) {
      pending += decoder.write(chunk);
      const end =
        pending.length > MAX_LINE_LENGTH
          ? pending.length
          : Math.max(pending.lastIndexOf("\n"), pending.lastIndexOf("\r")) + 1;
      if (end > 0) log?.(redact(pending.slice(0, end)));
      pending = pending.slice(end);
    },
    end() {
      if (pending) log?.(`${redact(pending)}\n`);
    },
  };
}
