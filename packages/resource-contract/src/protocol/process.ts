import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { CancellationTokenSource, type MessageConnection } from "vscode-jsonrpc/node";
import { baselineEnv, type Env } from "../env.js";
import { abortedError, TreeleaseError, toTreeleaseError } from "../errors.js";
import { checkOwner, type ResourceStatusFunc } from "../owner.js";
import type { ProviderContext } from "../provider.js";
import type { Log } from "../resource.js";
import {
  type CallParams,
  type Capabilities,
  type InitializeParams,
  type LogParams,
  METHODS,
  PROTOCOL_VERSION,
  type StatusParams,
} from "./messages.js";
import { fieldsOf } from "./shapes.js";
import { decodeError, encodeError, isAnswer, openConnection, versionError } from "./wire.js";

export interface ConnectOptions {
  command: string;
  args?: readonly string[] | undefined;
  /** Laid over the baseline (PATH, HOME and the like). Nothing else of this process's environment is passed. */
  env?: Env | undefined;
  cwd?: string | undefined;
  context: ProviderContext;
  /** What messages call it. Default: the command. */
  name?: string | undefined;
  /** Hears what the process writes to its standard error. */
  onStderr?: Log | undefined;
  /** How long it may take to answer `initialize`. Default: 30 seconds. */
  startTimeoutMs?: number | undefined;
  /** How long it may take to answer a cancelled call, or to exit once it is closed. Default: 15 seconds. */
  graceMs?: number | undefined;
}

export interface Callbacks {
  log?: Log | undefined;
  status?: ResourceStatusFunc | undefined;
  signal?: AbortSignal | undefined;
  /** Without this capability the call is not made, and answers `undefined`. */
  needs?: keyof Capabilities;
}

/** Time to read what a process wrote just before it exited. */
const DRAIN_MS = 50;

/** One life of a provider's process. */
export class ProviderProcess {
  isAlive = true;
  readonly #options: ConnectOptions;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #connection: MessageConnection;
  readonly #capabilities: Promise<Capabilities>;
  readonly #ended: Promise<void>;
  readonly #calls = new Map<number, Callbacks & { fail: (error: TreeleaseError) => void }>();
  #lastCallId = 0;
  #whyStopped: string | undefined;
  /** Kept only until it has started: after that it is given secrets, and might print them. */
  #startupOutput: string | undefined = "";

  constructor(options: ConnectOptions) {
    const { command, args = [], env, cwd, onStderr } = options;
    this.#options = options;
    // In a session of its own: a Ctrl-C is for the host, which may need the provider to clean up.
    const child = spawn(command, args, { cwd, env: { ...baselineEnv(), ...env }, detached: true });
    this.#child = child.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (this.#startupOutput !== undefined) this.#startupOutput = (this.#startupOutput + text).slice(-1000);
      onStderr?.(text);
    });
    this.#connection = openConnection(child.stdout, child.stdin, (why) => this.#stop(why));
    this.#connection.onNotification(METHODS.log, ({ callId, text }: LogParams) =>
      this.#calls.get(callId)?.log?.(String(text)),
    );
    this.#connection.onRequest(METHODS.status, (params: StatusParams) => this.#answerStatus(params));
    this.#connection.listen();
    this.#ended = this.#watch();
    this.#capabilities = this.#initialize();
  }

  call(method: string, params: Omit<CallParams, "callId">, callbacks: Callbacks): Promise<unknown> {
    const { signal, needs } = callbacks;
    const callId = ++this.#lastCallId;
    const cancellation = new CancellationTokenSource();
    let abort = (): void => {};
    let timer: NodeJS.Timeout | undefined;
    return new Promise((resolve, fail) => {
      let isSent = false;
      this.#calls.set(callId, { ...callbacks, fail });
      this.#holdHost(true);
      // The provider gets time to undo what it began, so that an aborted call is over when it throws.
      abort = () => {
        cancellation.cancel();
        timer = setTimeout(() => signal && fail(abortedError(signal)), isSent ? this.#graceMs : 0);
      };
      signal?.addEventListener("abort", abort);
      this.#capabilities
        .then((capabilities) => {
          if (signal?.aborted) throw abortedError(signal);
          if (needs && !capabilities[needs]) return undefined;
          isSent = true;
          return this.#connection.sendRequest(method, { ...params, callId }, cancellation.token);
        })
        .then(resolve, (error: unknown) => {
          if (isAnswer(error)) throw decodeError(error);
          // Not an answer: the connection is lost, and the end of the process will say why.
          if (this.isAlive) throw error;
        })
        .catch((error: unknown) => fail(toTreeleaseError(error)));
    }).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      this.#calls.delete(callId);
      this.#holdHost(this.#calls.size > 0 || !this.isAlive);
    });
  }

  /** Ends its input, which asks it to finish, and kills it if it does not. */
  async close(): Promise<void> {
    this.isAlive = false;
    this.#whyStopped ??= "was closed";
    this.#holdHost(true);
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#stop("was closed"), this.#graceMs);
    await this.#ended;
    clearTimeout(timer);
  }

  get #graceMs(): number {
    return this.#options.graceMs ?? 15_000;
  }

  async #initialize(): Promise<Capabilities> {
    const { context, startTimeoutMs = 30_000 } = this.#options;
    const timer = setTimeout(() => this.#stop(`did not start within ${startTimeoutMs / 1000} s`), startTimeoutMs);
    timer.unref();
    try {
      const params: InitializeParams = { protocolVersion: PROTOCOL_VERSION, context };
      const { protocolVersion, capabilities } = fieldsOf(
        await this.#connection.sendRequest(METHODS.initialize, params),
      );
      if (protocolVersion !== PROTOCOL_VERSION) throw versionError(`The provider ${this.#name} does not speak`);
      this.#startupOutput = undefined;
      return fieldsOf(capabilities);
    } catch (error) {
      this.#stop("failed to start");
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async #answerStatus({ callId, owner }: StatusParams): Promise<unknown> {
    try {
      const status = this.#calls.get(callId)?.status;
      if (!status) throw new Error("That call is over, or has no judge.");
      const answer = await status(checkOwner(owner));
      return answer ? { execution: answer.execution, work: answer.work, excluded: answer.excluded } : null;
    } catch (error) {
      throw encodeError(error);
    }
  }

  async #watch(): Promise<void> {
    const child = this.#child;
    // Without its output it is of no use, but one that is dying should be reported by how it died.
    child.stdout.once("close", () => {
      if (!this.isAlive) return;
      this.isAlive = false;
      setTimeout(() => this.#stop("closed its output"), 1000).unref();
    });
    const how = await new Promise<string>((resolve) => {
      child.on("error", (error: NodeJS.ErrnoException) => resolve(`could not be started (${error.code})`));
      child.once("exit", (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with status ${code}`));
    });
    this.isAlive = false;
    const what = `The provider ${this.#name} ${this.#whyStopped ?? how}`;
    await delay(DRAIN_MS);
    const said = this.#startupOutput?.trim();
    const error = new TreeleaseError("resource_unavailable", said ? `${what}.\n${said}` : `${what}.`, {
      hint: "Try again: the next call starts it anew. If it persists, check the provider's install.",
      reason: "provider_died",
    });
    for (const { fail } of this.#calls.values()) fail(error);
    this.#connection.dispose();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
  }

  #stop(why: string): void {
    this.isAlive = false;
    this.#whyStopped ??= why;
    this.#child.kill("SIGKILL");
  }

  /** An idle provider does not keep its host alive. */
  #holdHost(shouldHold: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...[stdin, stdout, stderr].filter((pipe) => pipe instanceof Socket)]) {
      if (shouldHold) handle.ref();
      else handle.unref();
    }
  }

  get #name(): string {
    return this.#options.name ?? this.#options.command;
  }
}
