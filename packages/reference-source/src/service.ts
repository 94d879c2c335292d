import { toTreeleaseError } from "@treelease/resource-contract";
import { assertSourceId, authorize } from "./access/authorize.js";
import type { ReferenceSource, ReferenceSourceOptions } from "./api.js";
import { Context } from "./context.js";
import { getSource } from "./get.js";
import { withRoot } from "./sealed.js";
import { toSettings } from "./settings.js";
import { readUsage } from "./usage.js";
import { openView } from "./view.js";

/** Touches neither the disk nor the pool until it is used. */
export function createReferenceSource(options: ReferenceSourceOptions): ReferenceSource {
  const context = new Context(toSettings(options));
  const { grants, leases, operations } = context;
  async function close(): Promise<void> {
    await operations.close();
    await leases.close();
  }
  return {
    grants: {
      add: (grant) => coded(grants.add(grant)),
      revoke: (grant) => coded(grants.revoke(grant)),
      list: (filter) => coded(grants.list(filter)),
    },
    get: (request) => coded(getSource(context, request)),
    view: (request) => coded(openView(context, request)),
    usage: () => coded(readUsage(context)),
    reconcile: () => coded(import("./storage/reconcile.js").then(({ reconcile }) => reconcile(context))),
    authorize: (request) => coded(authorize(context, request)),
    withRoot: (request, use) => withRoot(context, request, use),
    async unpin(sourceId, holderId) {
      assertSourceId(sourceId);
      await coded(leases.unpin(sourceId, holderId));
    },
    withRoom: async (options, admit) => (await import("./storage/eviction.js")).withRoom(context, options, admit),
    close,
    [Symbol.asyncDispose]: close,
  };
}

function coded<T>(task: Promise<T>): Promise<T> {
  return task.catch((error: unknown) => Promise.reject(toTreeleaseError(error)));
}
