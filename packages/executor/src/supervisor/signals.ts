import { listProcesses, type ProcessEntry, sleep } from "@treelease/system";
import { type HostMessage, type Order, RELAYED_SIGNALS } from "./order.js";

/** Time for a signal sent to a whole job to reach us too, and for how long it then accounts for the host's copy. */
const SETTLE_MS = 20;
const SAME_SIGNAL_MS = 1000;

/**
 * Passes the host's signals on, once each. On a terminal the host, the supervisor and the command are one job, so a
 * signal that reached the supervisor as well, as Ctrl-C does, has already reached the command.
 */
export class SignalRelay {
  readonly received = new Set<NodeJS.Signals>();
  readonly #heardAt = new Map<NodeJS.Signals, number>();
  readonly #attached = Promise.withResolvers<(signal: NodeJS.Signals) => Promise<void>>();

  constructor() {
    // Node would open its debugger on this one.
    process.on("SIGUSR1", () => {});
    for (const name of RELAYED_SIGNALS) {
      process.on(name, () => {
        this.received.add(name);
        this.#heardAt.set(name, performance.now());
      });
    }
    process.on("message", (message: HostMessage) => {
      if (!("relay" in message)) return;
      this.received.add(message.relay);
      // It fails only when the command has just ended.
      this.#attached.promise.then((deliver) => deliver(message.relay)).catch(() => {});
    });
  }

  attach(pid: number, { attachment, launch }: Order): void {
    if (attachment !== "terminal") {
      this.#attached.resolve(async (signal) => void process.kill(-pid, signal));
      return;
    }
    const locate = (): Promise<Located> => locateCommand(pid, launch.sandbox !== undefined);
    this.#attached.resolve(async (signal) => {
      const { command, isInOurJob } = await locate();
      const wasJobWide = performance.now() - (this.#heardAt.get(signal) ?? Number.NEGATIVE_INFINITY) < SAME_SIGNAL_MS;
      if (command && !(wasJobWide && isInOurJob)) process.kill(command.pid, signal);
    });
    // A command that suspends only itself would leave the shell waiting for a job that still seems to run.
    const followSuspension = (): void => {
      locate()
        .then(({ command }) => command?.isStopped && process.kill(0, "SIGTSTP"))
        .catch(() => {});
    };
    process.on("SIGCHLD", followSuspension);
    followSuspension();
    process.on("SIGCONT", () => {
      locate()
        .then(({ command, isInOurJob }) => command && !isInOurJob && process.kill(-command.groupId, "SIGCONT"))
        .catch(() => {});
    });
  }
}

interface Located {
  command: ProcessEntry | undefined;
  /** An interactive shell makes a job of its own. */
  isInOurJob: boolean;
}

async function locateCommand(pid: number, isSandboxed: boolean): Promise<Located> {
  await sleep(SETTLE_MS);
  const table = await listProcesses();
  const firstChildOf = (parent: ProcessEntry | undefined): ProcessEntry | undefined =>
    table
      .filter(({ parentPid }) => parentPid === parent?.pid)
      .sort((a, b) => Number(a.startTime) - Number(b.startTime))[0];
  const child = table.find((entry) => entry.pid === pid && entry.parentPid === process.pid);
  // Bubblewrap's child is the sandbox's init, and the command is that one's first child.
  const command = isSandboxed ? firstChildOf(firstChildOf(child)) : child;
  return { command, isInOurJob: command?.groupId === table.find((entry) => entry.pid === process.pid)?.groupId };
}
