import { messageOf, TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { isSameAuthority } from "./access/authority.js";
import { assertSourceId, authorize } from "./access/authorize.js";
import type { Grant, Grants, ReferenceSource, ReferenceSourceOptions } from "./api.js";
import { Context } from "./context.js";
import { getSource } from "./get.js";
import { withRoot } from "./sealed.js";
import { toSettings } from "./settings.js";
import { readUsage } from "./usage.js";
import { withdraw } from "./views/mirrors.js";
import { openView } from "./views/open.js";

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
      revoke: (grant) => coded(revoke(context, grant)),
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

async function revoke(context: Context, request: Parameters<Grants["revoke"]>[0]): Promise<Grant[]> {
  const revoked = await context.grants.revoke(request);
  await withdraw(context, ({ owner }) => owner !== undefined && isSameAuthority(owner, request)).catch(
    (cause: unknown) => {
      const message = `The grant is revoked, but running sandboxes may still see its source. ${messageOf(cause)}`;
      throw new TreeleaseError("resource_unavailable", message, {
        hint: "Mend that, then run treelease reconcile as the pool's owner.",
        cause,
      });
    },
  );
  return revoked;
}

function coded<T>(task: Promise<T>): Promise<T> {
  return task.catch((error: unknown) => Promise.reject(toTreeleaseError(error)));
}
