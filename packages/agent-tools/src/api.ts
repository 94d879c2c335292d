import type { Readable, Writable } from "node:stream";
import type { ManagedWorktrees, Worker } from "@treelease/managed-worktree";
import type { Authority, ReferenceSource, SourceProgress } from "@treelease/reference-source";
import type { SandboxNeeds } from "@treelease/resource-contract";

export interface AgentToolsOptions {
  reference: Pick<ReferenceSource, "get">;
  worktrees: Pick<ManagedWorktrees, "create" | "resume" | "renew" | "release" | "changes" | "list">;
  /** How long source stays safe from eviction after a call. Default: an hour. */
  holdSeconds?: number | undefined;
  /** Hears each failure in full. The model is told only what it can act on. */
  onError?: ((error: unknown) => void) | undefined;
}

/** What the host knows of the turn. None of it can come from the model. */
export interface Turn {
  authority: Authority;
  /** The process that does the turn's work. While it lives, the worktrees that it takes are not removed. */
  worker?: Worker | undefined;
  /** Where `npm:name` finds the installed version. Default: the working directory. */
  projectDir?: string | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: SourceProgress) => void) | undefined;
}

export interface ToolResult {
  isError: boolean;
  /** For the model. A refusal is `{ error: { code, message, hint, permanent } }`. */
  value: Record<string, unknown>;
  /** `value` as JSON. */
  text: string;
  /** For the runtime alone: what a sandbox must allow for the worktree that this call handed out. */
  sandbox?: SandboxNeeds | undefined;
}

/** Everything but `call` is the same for every host, authority and moment. */
export interface AgentTool {
  readonly name: "reference_source" | "reference_worktree";
  readonly title: string;
  readonly description: string;
  /** JSON Schema: one flat object, which every model provider accepts. */
  readonly inputSchema: { readonly type: "object"; readonly [keyword: string]: unknown };
  readonly annotations: { readOnlyHint: boolean; destructiveHint: boolean; openWorldHint: boolean };
  /** Takes the model's arguments as they came. It never throws: a refusal is a result. */
  call(input: unknown, turn: Turn): Promise<ToolResult>;
}

export interface McpOptions extends AgentToolsOptions, Pick<Turn, "authority" | "worker" | "projectDir"> {
  /** Default: this process's standard input and output. */
  input?: Readable | undefined;
  output?: Writable | undefined;
  /** Ends the server. */
  signal?: AbortSignal | undefined;
}
