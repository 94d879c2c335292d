import type { Host, WorkspaceRequest } from "./api.js";
import type { HostContext } from "./context.js";
import { defaultModeOf } from "./work/attempt.js";

/** A host that reads requests as a person standing in `cwd` means them. */
export function forCallerIn(cwd: string, host: Host, { bindings, setup }: HostContext): Host {
  async function meant<Request extends WorkspaceRequest>(request: Request): Promise<Request> {
    let { mode, base } = request;
    if (!mode && request.branch !== undefined) {
      const { binding, sandboxed } = bindings.find(request.scopeId ?? bindings.defaultScopeId, request);
      // A fresh workspace can have no branch.
      if (defaultModeOf(binding, sandboxed) === "fresh") mode = "work";
    }
    if (typeof base === "string" && setup.implicitCheckout !== undefined) {
      base = await (await import("@treelease/git-provider")).translateRevision(base, cwd, setup.implicitCheckout);
    }
    return { ...request, mode, base };
  }

  return {
    ...host,
    acquire: async (request = {}) => host.acquire(await meant(request)),
    withWorkspace: async (request, use) => host.withWorkspace(await meant(request), use),
    run: async (request) => host.run(await meant(request)),
  };
}
