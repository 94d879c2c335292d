import type { Host } from "./api.js";
import { checkoutsOf } from "./config/checkouts.js";
import type { HostContext } from "./context.js";
import type { HostEventType, HostListener } from "./events.js";
import { Maintenance } from "./maintenance/maintenance.js";
import { storageOf } from "./storage/facades.js";
import { acquire, bind, withWorkspace } from "./work/acquire.js";
import { finish } from "./work/finish.js";
import { rescuesOf } from "./work/rescues.js";

/** The public face of a host. What `list` and `acquire` do not need is loaded by its first call. */
export function hostOf(host: HostContext, { background }: { background: boolean }): Host {
  const { calls, providers } = host;
  const maintenance = new Maintenance(host);
  if (background && !host.setup.stateDir.refusal) maintenance.start(calls.closing);

  let closed: Promise<void> | undefined;
  function close(): Promise<void> {
    closed ??= (async () => {
      await Promise.all([calls.close(), maintenance.close()]);
      // The git provider's background work may still be using the pool.
      await providers.close().finally(() => host.services.close());
    })();
    return closed;
  }

  return {
    stateDir: host.stateDir,
    ...storageOf(host),
    rescues: rescuesOf(host),

    bind: (owner, options) => bind(host, owner, options),
    acquire: (request) => acquire(host, request),
    withWorkspace: (request, use) => withWorkspace(host, request, use),
    finish: (owner, outcome) => calls.track(() => finish(host, owner, outcome)),
    finishLease: (ref, options) =>
      calls.track(async () => (await import("./work/leases.js")).finishLease(host, ref, options)),
    run: async (request) => (await import("./work/run.js")).run(host, request),
    adopt: async (owner, options) => (await import("./work/run.js")).adopt(host, owner, options),
    cancel: async (owner) => (await import("./work/run.js")).cancel(host, owner),
    observe: (owner) => calls.track(async () => (await host.executor.get()).observe(owner)),

    list: (options) =>
      calls.track(async () => {
        const { leases, damaged } = await (await providers.git.get()).list(options);
        for (const record of damaged) options?.onDamaged?.(record);
        if (!options?.served) return leases;
        const checkouts = await checkoutsOf(host.setup.config, host.setup.configDir, host.env);
        return leases.filter(({ checkout }) => checkouts.includes(checkout));
      }),
    get: (ref) => calls.track(async () => (await import("./work/leases.js")).requireGitLease(host, ref)),
    changes: (ref, options) =>
      calls.track(async () => {
        const lease = await (await import("./work/leases.js")).requireGitLease(host, ref);
        return (await providers.git.get()).changes(lease.ref, options);
      }),
    history: (filter) => calls.track(async () => (await import("./journal/history.js")).listHistory(host, filter)),
    warm: (options) => calls.track(async () => (await import("./work/warm.js")).warm(host, options)),

    reconcile: ({ signal } = {}) =>
      calls.track(async () => {
        const { reconcileLeases, reconcileStorage } = await import("./maintenance/passes.js");
        const { leases, failures } = await reconcileLeases(host, { signal });
        return { leases, failures: [...failures, ...(await reconcileStorage(host, { signal }))] };
      }),
    sweep: (options) => calls.track(async () => (await import("./maintenance/passes.js")).sweep(host, options)),
    maintain: () => maintenance.runDue(),
    daemon: (options) => maintenance.daemon(options),
    doctor: () => calls.track(async () => (await import("./doctor/doctor.js")).doctor(host)),

    on(type: HostEventType | HostListener, listener?: (event: never) => unknown): () => void {
      if (typeof type === "function") return host.events.subscribe(type);
      return host.events.subscribe((event) => event.type === type && (listener as HostListener)(event));
    },
    async settled() {
      await maintenance.settled();
      await providers.settled();
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
