import type { Env } from "../env.js";
import type { ResourceOwner } from "../owner.js";
import type { ProviderContext } from "../provider.js";

export const PROTOCOL_VERSION = 1;

export const METHODS = {
  initialize: "initialize",
  validate: "provider.validate",
  acquire: "provider.acquire",
  lookup: "provider.lookup",
  reconcile: "provider.reconcile",
  sweep: "provider.sweep",
  settled: "provider.settled",
  log: "host.log",
  status: "host.status",
} as const;

/** The optional methods that a provider answers. */
export type Capabilities = Partial<Record<"validate" | "sweep" | "settled", boolean>>;

export interface InitializeParams {
  protocolVersion: number;
  context: ProviderContext;
}

export interface InitializeResult {
  protocolVersion: number;
  capabilities: Capabilities;
}

/** Functions cannot travel: `callId` stands for a request's `log` and `status`, and `statusId` for its judge. */
export interface CallParams {
  callId: number;
  statusId?: string | undefined;
  owner?: ResourceOwner | undefined;
  config?: unknown;
  hostEnv?: Env | undefined;
  sandboxed?: boolean | undefined;
  mode?: string | undefined;
  params?: Record<string, unknown> | undefined;
  ref?: string | undefined;
  background?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface LogParams {
  callId: number;
  text: string;
}

export interface StatusParams {
  callId: number;
  owner: ResourceOwner;
}
