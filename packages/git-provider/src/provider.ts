import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { toTreeleaseError } from "@treelease/resource-contract";
import { assertSupportedPlatform, makePrivateDir } from "@treelease/system";
import type { GitProvider, GitProviderOptions } from "./api.js";
import { describeLease } from "./ledger/info.js";
import { listLeases, readLease } from "./ledger/queries.js";
import type * as Operations from "./operations.js";
import { createServices, type Services } from "./services.js";

type Work<T> = (run: typeof Operations, services: Services) => Promise<T>;

let operations: Promise<typeof Operations> | undefined;

/** The git provider. It touches nothing until its first call, and any number of them may share a state directory. */
export function createGitProvider(options: GitProviderOptions): GitProvider {
  assertSupportedPlatform();
  const stateDir = resolve(options.stateDir);
  const configDir = resolve(options.configDir ?? ".");
  let opened: Promise<Services> | undefined;
  const open = (): Promise<Services> => {
    opened ??= makePrivateDir(stateDir)
      .then(async () => createServices({ ...options, configDir }, await realpath(stateDir)))
      .catch((error: unknown) => {
        opened = undefined;
        throw error;
      });
    return opened;
  };
  const read = async <T>(work: (services: Services) => Promise<T>): Promise<T> => {
    try {
      return await work(await open());
    } catch (error) {
      throw toTreeleaseError(error);
    }
  };
  const call = <T>(work: Work<T>): Promise<T> => read(async (services) => work(await loadOperations(), services));
  const hurried = <T>(work: Work<T>): Promise<T> =>
    call((run, services) => services.background.foreground(() => work(run, services)));

  return {
    acquire: (acquisition) => hurried((run, services) => run.acquire(services, acquisition)),
    lookup: (request) => call((run, services) => run.lookup(services, request)),
    reconcile: (request) => hurried((run, services) => run.reconcile(services, request)),
    sweep: (request) => call((run, services) => run.sweep(services, request)),
    validate: async (request) => (await loadOperations()).validateBinding(request),
    list: ({ inspect, signal } = {}) =>
      inspect
        ? call((run, services) => listLeases(services, (leases) => run.inspectLeases(services, leases, signal)))
        : read(listLeases),
    get: (ref) => read((services) => readLease(services, ref).then((lease) => lease && describeLease(lease))),
    changes: (ref, request) => call((run, services) => run.changesOf(services, ref, request)),
    warm: (request) => call((run, services) => run.warm(services, request)),
    rescues: {
      list: () => call((run, services) => run.listRescues(services)),
      restore: (id, request) => call((run, services) => run.restoreById(services, id, request)),
      export: (id, toDir) => call((run, services) => run.exportRescue(services, id, toDir)),
      drop: (id) => call((run, services) => run.dropRescue(services, id)),
    },
    withFinished: (ref, request, use) => call((run, services) => run.withFinished(services, ref, request, use)),
    settled: async () => (await opened)?.background.settled(),
    async close() {
      const services = await opened;
      await services?.background.close();
      await Promise.all([...(services?.watches.values() ?? [])].map((watch) => watch.close()));
    },
  };
}

function loadOperations(): Promise<typeof Operations> {
  operations ??= import("./operations.js");
  return operations;
}
