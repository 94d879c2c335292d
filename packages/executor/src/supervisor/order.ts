import type { Env } from "@treelease/resource-contract";
import type { LogOptions } from "../run/log.js";
import type { RunRecord } from "../run/records.js";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Env;
  /** For bubblewrap: what it reads from descriptors 3 and 4. It reports on descriptor 5. */
  sandbox?: { options: Uint8Array; filter: Uint8Array } | undefined;
}

/** `terminal` is `inherit` with a controlling terminal, which the command can use only from inside its caller's job. */
export type Attachment = "log" | "inherit" | "terminal";

/** Travels over the supervisor's private socket, so that no command line or file holds the environment. */
export interface Order {
  stateDir: string;
  record: RunRecord;
  launch: Launch;
  attachment: Attachment;
  log: LogOptions;
  timeoutSeconds: number | undefined;
}

export type HostMessage = { order: Order } | { relay: NodeJS.Signals };

/** Where the supervisor finds the host's standard streams. As its own, Node would reset their modes when it exits. */
export const HOST_STDIO = [4, 5, 6] as const;
export const RELAYED_SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;
/** Any process cancels a run by sending this to its supervisor, which simply dies of it until it has an order. */
export const CANCEL_SIGNAL = "SIGUSR2";
