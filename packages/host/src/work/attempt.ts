import { checkOwner, type ResourceOwner, TreeleaseError } from "@treelease/resource-contract";
import { randomId } from "@treelease/system";
import type { WorkspaceRequest } from "../api.js";
import type { BoundBinding } from "../bindings.js";
import type { BindingConfig } from "../config/types.js";
import type { HostContext } from "../context.js";
import type { Beginning } from "../journal/journal.js";
import type { ExecutionKind } from "../journal/records.js";
import { GIT } from "../providers/registry.js";

/**
 * The execution of an `acquire` that names a work's own workspace and no execution. Asking twice is then one hold
 * on it, which one `finish` ends.
 */
const MANUAL_EXECUTION_ID = "manual";

type Naming = Pick<Beginning, "endsWork" | "isMadeUp">;

/** A request with its defaults filled in. */
export interface Attempt extends BoundBinding {
  owner: ResourceOwner;
  naming: Naming;
  mode: string | undefined;
  params: Record<string, unknown> | undefined;
}

export function planAttempt(host: HostContext, request: WorkspaceRequest, kind: ExecutionKind): Attempt {
  const { scopeId = host.bindings.defaultScopeId, workId, executionId, branch, base, fetch } = request;
  const { binding, sandboxed } = host.bindings.find(scopeId, request);
  const mode = request.mode || defaultModeOf(binding, sandboxed);
  const given = Object.entries({ branch, base, fetch }).filter(([, value]) => value !== undefined);
  const params = given.length > 0 ? { ...request.params, ...Object.fromEntries(given) } : request.params;
  if (!binding.resource && (kind !== "run" || request.mode || params)) {
    throw new TreeleaseError("resource_invalid", "The binding has no resource, so there is no workspace to give.", {
      hint: 'Give it one: { "resource": { "provider": "git", "config": { "checkout": "..." } } }.',
      reason: "no_resource",
    });
  }
  const isStanding = kind === "acquire" && workId !== undefined && belongsToWork(mode);
  const owner = checkOwner({
    scopeId,
    workId: workId ?? randomId(12),
    executionId: executionId ?? (isStanding ? MANUAL_EXECUTION_ID : randomId(12)),
  });
  return { owner, binding, sandboxed, naming: namingOf(request), mode, params };
}

/** Nobody can come back for a work that was given no id, so it ends with its execution. */
export function namingOf({ workId, executionId }: WorkspaceRequest): Naming {
  return { endsWork: workId === undefined, isMadeUp: workId === undefined || executionId === undefined };
}

export function defaultModeOf({ executor, resource }: BindingConfig, sandboxed: boolean): string | undefined {
  if (executor?.mode || resource?.provider !== GIT) return executor?.mode;
  const configured = resource.config?.mode;
  return typeof configured === "string" ? configured : sandboxed ? "clone" : "fresh";
}

function belongsToWork(mode: string | undefined): boolean {
  return mode === "work" || mode === "clone";
}
