import type { Env, LooseEnv } from "./env.js";

/** What a sandbox must let a command do for the workspace to be usable. All paths are absolute. */
export interface SandboxNeeds {
  writable: string[];
  /** Paths inside the writable ones that must stay read-only. They exist. */
  readOnly: string[];
}

/** A leased workspace. */
export interface Resource<Data = Record<string, unknown>> {
  /** What it is, as the provider names it. It also names the shape of `data`. */
  kind: string;
  /** The lease's opaque name. */
  ref: string;
  dir: string;
  /** A layer to lay over a command's environment. It can hold secrets: never store or log it. */
  env: Env;
  /** A description for history, safe to store. */
  data: Data;
  /** One line for history. */
  summary: string;
  /** Absent when the workspace cannot be used from a sandbox. */
  sandbox?: SandboxNeeds;
}

/** Takes progress for people: whole lines, each with its newline, or a command's output as it comes. */
export type Log = (text: string) => void;

export interface LookupOptions {
  signal?: AbortSignal | undefined;
  /** The environment that `env` will be laid over, whose git settings it must keep. Default: `process.env`. */
  baseEnv?: LooseEnv | undefined;
}

/** What an executor asks for. */
export interface ResourceRequest extends LookupOptions {
  /** Without one, the binding's default applies. */
  mode?: string | undefined;
  /** Defined by the provider. */
  params?: Record<string, unknown> | undefined;
  log?: Log | undefined;
}

/** All that an executor sees of a provider: it acts for one owner, under one binding. */
export interface ResourceBroker {
  acquire(request?: ResourceRequest): Promise<Resource>;
  lookup(ref: string, options?: LookupOptions): Promise<Resource>;
}
