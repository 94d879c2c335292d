import type { ManagedWorktrees, WorktreeRequest } from "@treelease/managed-worktree";
import { isTreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import type { HostContext } from "../context.js";
import { byPrefix } from "../prefix.js";
import type { HostPool, Storage } from "./api.js";

type PoolModule = typeof import("@treelease/btrfs-pool");
type Method = (...args: unknown[]) => unknown;

/** Objects that stand for the services before they are loaded. */
export function storageOf(host: HostContext): Storage {
  const { services } = host;

  /** Methods that load what `load` gives, and call its method of the same name. */
  function forward<Service, Name extends keyof Service>(
    load: () => Promise<Service>,
    names: Name[],
  ): Pick<Service, Name> {
    const methodOf =
      (name: Name): Method =>
      async (...args) => {
        host.calls.assertOpen();
        const service = await load();
        return (service[name] as Method).apply(service, args);
      };
    return Object.fromEntries(names.map((name) => [name, methodOf(name)])) as Pick<Service, Name>;
  }
  // The host owns the services, so a borrower's `await using` must not close them for everyone.
  const borrowed = { close: async () => {}, [Symbol.asyncDispose]: async () => {} };

  const reference = () => services.reference.get();
  const managed = () => services.worktrees.get();
  const worktrees = forward(managed, ["create", "resume", "renew", "release", "changes", "list", "reconcile"]);
  return {
    pool: poolOf(host),
    reference: {
      ...borrowed,
      ...forward(reference, ["get", "view", "usage", "reconcile", "authorize", "withRoot", "unpin", "withRoom"]),
      grants: forward(async () => (await reference()).grants, ["add", "revoke", "list"]),
    },
    worktrees: {
      ...borrowed,
      ...worktrees,
      resume: byUniquePrefix(worktrees, worktrees.resume),
      renew: byUniquePrefix(worktrees, worktrees.renew),
      release: byUniquePrefix(worktrees, worktrees.release),
      changes: byUniquePrefix(worktrees, worktrees.changes),
      findings: { name: "worktrees", ...forward(async () => (await managed()).findings, ["scan", "withSubject"]) },
    },
    review: forward(() => services.review.get(), ["list", "dismiss", "snooze", "apply", "history"]),
  };
}

/** Only the authority's own worktrees are candidates. Whole ids have one length, so a stale one is no prefix of another. */
function byUniquePrefix<Request extends Pick<WorktreeRequest, "authority" | "id">, Result>(
  worktrees: Pick<ManagedWorktrees, "list">,
  call: (request: Request) => Promise<Result>,
): (request: Request) => Promise<Result> {
  return (request) =>
    call(request).catch(async (error: unknown) => {
      if (!isTreeleaseError(error, "resource_not_found")) throw error;
      const ids = (await worktrees.list({ authority: request.authority })).map(({ id }) => id);
      const id = byPrefix("worktree", request.id, ids);
      if (id === undefined || id === request.id) throw error;
      return call({ ...request, id });
    });
}

function poolOf(host: HostContext): HostPool {
  // Root provisions the pool for another user, so these calls leave the state directory alone.
  async function provision<T>(call: (pool: PoolModule) => Promise<T>): Promise<T> {
    try {
      return await call(await import("@treelease/btrfs-pool"));
    } catch (error) {
      throw toTreeleaseError(error);
    }
  }
  function pathIn(pool: PoolModule, path = host.poolPath): string {
    if (path === undefined) throw pool.noPoolError();
    return path;
  }
  return {
    init: (options) => provision((pool) => pool.initPool(options)),
    mount: (options) => provision((pool) => pool.mountPool({ path: pathIn(pool, options?.path) })),
    unmount: (options) => provision((pool) => pool.unmountPool({ path: pathIn(pool, options?.path) })),
    status: () => host.calls.track(async () => (await host.services.pool.get()).status()),
    qualify: () =>
      host.calls.track(() => provision((pool) => pool.qualifyPool({ path: pathIn(pool), stateDir: host.stateDir }))),
  };
}
