import { checkOwner, type Resource, type ResourceBroker, type ResourceOwner } from "@treelease/resource-contract";
import type { BindOptions, Workspace, WorkspaceRequest } from "../api.js";
import type { HostContext } from "../context.js";
import type { LiveExecution } from "../journal/records.js";
import { planAttempt } from "./attempt.js";
import { brokerFor } from "./broker.js";
import { conclude } from "./finish.js";

export function bind(host: HostContext, given: ResourceOwner, options: BindOptions = {}): ResourceBroker | undefined {
  host.calls.assertOpen();
  const owner = checkOwner(given);
  return brokerFor(host, {
    ...host.bindings.find(owner.scopeId, options),
    owner,
    enter: async (provider) => {
      if (host.setup.config.status) return undefined;
      return (await host.journal.begin(owner, { kind: "acquire", provider })).entry;
    },
  });
}

export async function acquire(host: HostContext, request: WorkspaceRequest = {}): Promise<Workspace> {
  return (await enterWorkspace(host, request, "acquire")).workspace;
}

export async function withWorkspace<T>(
  host: HostContext,
  request: WorkspaceRequest,
  use: (workspace: Workspace) => T | Promise<T>,
): Promise<T> {
  const { workspace, entry } = await enterWorkspace(host, request, "callback");
  const { owner } = workspace;
  let result: T;
  try {
    result = await use(workspace);
  } catch (error) {
    await conclude(host, owner, { execution: request.signal?.aborted ? "cancelled" : "failed", only: entry });
    throw error;
  }
  await conclude(host, owner, { execution: "completed", only: entry });
  return result;
}

async function enterWorkspace(
  host: HostContext,
  request: WorkspaceRequest,
  kind: "acquire" | "callback",
): Promise<{ workspace: Workspace; entry: LiveExecution | undefined }> {
  host.calls.assertOpen();
  const attempt = planAttempt(host, request, kind);
  const { owner, naming, mode, params } = attempt;
  let begun: { entry: LiveExecution; isNew: boolean } | undefined;
  const broker = brokerFor(host, {
    ...attempt,
    enter: async (provider) => {
      begun = await host.journal.begin(owner, { kind, provider, ...naming });
      return begun.entry;
    },
  }) as ResourceBroker;
  let resource: Resource;
  try {
    resource = await broker.acquire({ mode, params, log: request.log, signal: request.signal, baseEnv: host.env });
  } catch (error) {
    // An earlier acquisition by the same owner may be in use, and a failure to repeat it must not end that.
    if (begun && (begun.isNew || kind === "callback")) {
      await conclude(host, owner, { execution: request.signal?.aborted ? "cancelled" : "failed", only: begun.entry });
    }
    throw error;
  }
  return { workspace: { ...resource, owner }, entry: begun?.entry };
}
