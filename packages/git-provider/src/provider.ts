import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { toTreeleaseError } from "@treelease/resource-contract";
import { assertSupportedPlatform, makePrivateDir } from "@treelease/system";
import { acquire } from "./acquire/acquire.js";
import { shapeOf } from "./acquire/create.js";
import { lookup } from "./acquire/lookup.js";
import type { GitProvider, GitProviderOptions } from "./api.js";
import { withFinished } from "./cleanup/finished.js";
import { reconcile } from "./cleanup/reconcile.js";
import { sweep } from "./cleanup/sweep.js";
import { checkMode } from "./config/params.js";
import { assertSandboxable, validateBinding } from "./config/validate.js";
import { startJob } from "./job.js";
import { describeLease } from "./ledger/info.js";
import { changesOf, listLeases, readLease } from "./ledger/queries.js";
import { rescuesOf } from "./rescue/rescues.js";
import { createServices, type Services } from "./services.js";
import { fillSlot } from "./spares/build.js";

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
  const call = async <T>(work: (services: Services) => Promise<T>): Promise<T> => {
    try {
      return await work(await open());
    } catch (error) {
      throw toTreeleaseError(error);
    }
  };
  const hurried = <T>(work: (services: Services) => Promise<T>): Promise<T> =>
    call((services) => services.background.foreground(() => work(services)));

  return {
    acquire: (acquisition) => hurried((services) => acquire(services, acquisition)),
    lookup: (request) => call((services) => lookup(services, request)),
    reconcile: (request) => hurried((services) => reconcile(services, request)),
    sweep: (request) => call((services) => sweep(services, request)),
    validate: validateBinding,
    list: (request) => call((services) => listLeases(services, request)),
    get: (ref) => call((services) => readLease(services, ref).then((lease) => lease && describeLease(lease))),
    changes: (ref, request) => call((services) => changesOf(services, ref, request)),
    warm: (request) =>
      call(async (services) => {
        const job = await startJob(services, request.scopeId, request);
        const mode = checkMode(request.mode || job.config.mode);
        if (job.sandboxed) assertSandboxable(job.config, mode);
        return fillSlot(job, shapeOf({ mode, params: {}, config: job.config }), "try");
      }),
    rescues: rescuesOf(call),
    withFinished: (ref, request, use) => call((services) => withFinished(services, ref, request, use)),
    settled: async () => (await opened)?.background.settled(),
    close: async () => (await opened)?.background.close(),
  };
}
