import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { filterEnv, TreeleaseError } from "@treelease/resource-contract";
import { assertSupportedPlatform, identifyProcess, type ProcessIdentity } from "@treelease/system";
import type { RunRequest } from "../api.js";
import { cancelledEnding, type Ending, ending } from "../run/endings.js";
import { type Attachment, CANCEL_SIGNAL, type HostMessage, type Order, RELAYED_SIGNALS } from "./order.js";

// By way of the package's root, so that it is the built file also when this one is loaded from source.
const PROGRAM = fileURLToPath(new URL("../../dist/supervisor/start.cjs", import.meta.url));

/** The host's end of a run's supervisor: the process that is the command's parent, and outlives the host. */
export class Supervisor {
  readonly identity: ProcessIdentity;
  readonly exited: Promise<unknown>;
  /** Why the command must not start after all. */
  earlyEnding: Ending | undefined;
  readonly #child: ChildProcess;
  readonly #attachment: Attachment;
  readonly #unstarted = new AbortController();
  readonly #cancellation: AbortSignal | undefined;
  #hasOrder = false;

  static async start({ stdio, stdoutToStderr, signal }: RunRequest): Promise<Supervisor> {
    assertSupportedPlatform();
    const attachment = stdio !== "inherit" ? "log" : (await hasTerminal()) ? "terminal" : "inherit";
    const child = spawn(process.execPath, [PROGRAM], {
      cwd: "/",
      // Only what Node itself may need. With a lease's marker it would be stopped as a stray.
      env: { ...filterEnv(process.env, (name) => /^(DY)?LD_LIBRARY_PATH$/.test(name)), ELECTRON_RUN_AS_NODE: "1" },
      detached: attachment !== "terminal",
      stdio: ["ignore", "ignore", "ignore", "ipc", ...(attachment === "log" ? [] : [0, stdoutToStderr ? 2 : 1, 2])],
      serialization: "advanced",
    });
    const exited = new Promise((resolve) => child.once("exit", resolve));
    await once(child, "spawn");
    const identity = await identifyProcess(child.pid ?? 0);
    if (identity) return new Supervisor(child, identity, exited, attachment, signal);
    throw new TreeleaseError("resource_unavailable", "The run's supervisor ended as soon as it started.", {
      hint: `Check that ${process.execPath} can run ${PROGRAM}.`,
    });
  }

  private constructor(
    child: ChildProcess,
    identity: ProcessIdentity,
    exited: Promise<unknown>,
    attachment: Attachment,
    cancellation: AbortSignal | undefined,
  ) {
    this.#child = child;
    this.identity = identity;
    this.exited = exited.then(() => this.#callOff(this.deathEnding));
    this.#attachment = attachment;
    this.#cancellation = cancellation;
    if (cancellation?.aborted) this.#cancel();
    cancellation?.addEventListener("abort", this.#cancel);
    if (attachment !== "log") for (const name of RELAYED_SIGNALS) process.on(name, this.#relay);
  }

  /** Fires when the command must not start after all. */
  get unstarted(): AbortSignal {
    return this.#unstarted.signal;
  }

  /** What it means that the supervisor died before it took over. */
  get deathEnding(): Ending {
    const { signalCode, exitCode } = this.#child;
    if (signalCode === CANCEL_SIGNAL) return cancelledEnding();
    if (RELAYED_SIGNALS.some((name) => name === signalCode)) return cancelledEnding(signalCode ?? undefined);
    return ending("interrupted", `The supervisor ended (${signalCode ?? exitCode}) before it started the command.`);
  }

  /** Answers whether the supervisor took the run over. If not, it is dead. */
  handOver(order: Omit<Order, "attachment">): Promise<boolean> {
    this.#hasOrder = true;
    // Called off a moment ago, while the log was being closed.
    if (this.earlyEnding) this.#child.kill(this.earlyEnding.signal ?? CANCEL_SIGNAL);
    else this.#send({ order: { ...order, attachment: this.#attachment } });
    const accepted = new Promise<boolean>((resolve) => this.#child.once("message", () => resolve(true)));
    return Promise.race([accepted, this.exited.then(() => false)]);
  }

  /** Gives this process its signals back, and ends a supervisor that has nothing to do. */
  dismiss(): void {
    this.#cancellation?.removeEventListener("abort", this.#cancel);
    for (const name of RELAYED_SIGNALS) process.off(name, this.#relay);
    if (!this.#hasOrder) this.#child.kill("SIGKILL");
  }

  readonly #cancel = (): void => {
    if (this.#hasOrder) this.#child.kill(CANCEL_SIGNAL);
    else this.#callOff(cancelledEnding());
  };

  readonly #relay = (signal: NodeJS.Signals): void => {
    if (this.#hasOrder) this.#send({ relay: signal });
    else this.#callOff(cancelledEnding(signal));
  };

  #callOff(why: Ending): void {
    if (this.#hasOrder) return;
    this.earlyEnding ??= why;
    this.#unstarted.abort(new Error(why.summary));
  }

  // A failure to send means that it is dead, which `exited` reports.
  #send(message: HostMessage): void {
    this.#child.send(message, () => {});
  }
}

async function hasTerminal(): Promise<boolean> {
  const terminal = await open("/dev/tty", constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  await terminal?.close();
  return terminal !== undefined;
}
