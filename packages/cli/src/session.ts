import type { ConfigLocation, Host, OpenHostOptions } from "@treelease/host";
import { TreeleaseError } from "@treelease/resource-contract";
import { Progress } from "./output/progress.js";
import { reportError, writeJson } from "./output/report.js";
import { type Line, writeLines } from "./output/text.js";

export interface CommonOptions {
  config?: string;
  stateDir?: string;
  json?: boolean;
  quiet?: boolean;
}

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** One command's life: its host, its output, its interruption and its exit status. */
export class Session {
  readonly json: boolean;
  readonly location: ConfigLocation;
  readonly progress: Progress;
  /** The exit status for an error. */
  failureStatus = 1;
  /** The signal that this process dies of at the end, so that a calling shell stops its loop too. */
  fatalSignal: NodeJS.Signals | undefined;
  readonly #quiet: boolean;
  #host: Host | undefined;
  #interruption: AbortController | undefined;

  constructor({ config, stateDir, json = false, quiet = false }: CommonOptions) {
    this.json = json;
    this.location = { configFile: config, stateDir };
    this.progress = new Progress(quiet);
    this.#quiet = quiet;
  }

  async run(handle: (session: Session) => Promise<void>): Promise<void> {
    try {
      refuseWindows();
      await handle(this);
    } catch (error) {
      this.progress.stop();
      reportError(error, this.json);
      process.exitCode = this.failureStatus;
    }
    this.progress.stop();
    // The result is out already, and stands: a failure to close is only worth a word.
    await this.#host?.close().catch((error: unknown) => reportError(error, false));
    if (this.fatalSignal) await dieOf(this.fatalSignal);
  }

  /** Opens the host, which the session closes. Only a command that `acquires` looks for the repository. */
  async host({ acquires = false, cwd }: Pick<OpenHostOptions, "acquires" | "cwd"> = {}): Promise<Host> {
    const { openHost } = await import("@treelease/host");
    this.#host ??= await openHost({ ...this.location, acquires, cwd });
    return this.#host;
  }

  /** From now on the first interrupt aborts this signal, so that the work can undo itself. A second one ends us. */
  interruption(): AbortSignal {
    if (this.#interruption) return this.#interruption.signal;
    const controller = new AbortController();
    const interrupt = (signal: NodeJS.Signals): void => {
      for (const name of INTERRUPTS) process.off(name, interrupt);
      this.fatalSignal = signal;
      controller.abort(new Error(`interrupted by ${signal}`));
    };
    for (const name of INTERRUPTS) process.on(name, interrupt);
    this.#interruption = controller;
    return controller.signal;
  }

  /** Prints the result: as it is with `--json`, and otherwise as `render` puts it for people. */
  print(result: unknown, render: () => Line[] = () => []): void {
    this.progress.stop();
    if (this.json) writeJson(result);
    else writeLines(process.stdout, render());
  }

  /** Prints a result whose point is a directory: that alone goes to standard output, for `cd "$(...)"`. */
  printDir(result: { dir: string }, notes: Line[] = []): void {
    this.note(...notes);
    if (this.json || process.stdout.isTTY) this.print(result, () => [result.dir]);
    else process.stdout.write(`${result.dir}\n`);
  }

  /** Says something beside the result, on standard error. */
  note(...lines: Line[]): void {
    this.progress.stop();
    if (!this.json && !this.#quiet) writeLines(process.stderr, lines);
  }

  /** With no daemon, retention and cleanup ride on the commands that end something, after their result is out. */
  async maintain(): Promise<void> {
    if (this.fatalSignal) return;
    this.progress.start("Cleaning up");
    await this.#host?.maintain();
  }
}

function refuseWindows(): void {
  if (process.platform !== "win32") return;
  throw new TreeleaseError("resource_unsupported", "Treelease runs on Linux and macOS, not on Windows.", {
    hint: "Run it inside WSL 2, with the repository on the Linux file system.",
  });
}

async function dieOf(signal: NodeJS.Signals): Promise<void> {
  await new Promise((flushed) => process.stdout.write("", flushed));
  process.removeAllListeners(signal).kill(process.pid, signal);
}
