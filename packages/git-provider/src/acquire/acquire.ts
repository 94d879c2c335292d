import { checkOwner, type Env, mergeEnv, type ResourceAcquisition, TreeleaseError } from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import type { GitResource } from "../api.js";
import { markHandedOut } from "../cleanup/handed-out.js";
import { abandonLease } from "../cleanup/release.js";
import { checkMode, checkParams } from "../config/params.js";
import { assertSandboxable } from "../config/validate.js";
import { copyLocalFiles } from "../furnish/copy.js";
import { leaseEnv, readConfiguredEnv } from "../furnish/env.js";
import { runSetup } from "../furnish/setup.js";
import { startJob } from "../job.js";
import { type Lease, refOf, revived } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { clearScratch } from "../site/site.js";
import { scheduleRefill } from "../spares/build.js";
import { createWorkspace, shapeOf } from "./create.js";
import type { LeaseRequest } from "./request.js";
import { toResource } from "./resource.js";
import { clearUnusable, reuseLease } from "./reuse.js";
import { shareCheckout } from "./shared.js";

export async function acquire(
  services: Services,
  acquisition: ResourceAcquisition,
  { restore }: { restore?: (lease: Lease) => Promise<Lease> } = {},
): Promise<GitResource> {
  const owner = checkOwner(acquisition.owner);
  const job = await startJob(services, owner.scopeId, acquisition);
  const { config, checkout, signal } = job;
  const mode = checkMode(acquisition.mode || config.mode);
  if (job.sandboxed) assertSandboxable(config, mode);
  const params = checkParams(acquisition.params, mode);
  const request: LeaseRequest = {
    ...job,
    owner,
    mode,
    params,
    judge: acquisition.judge,
    ref: refOf(owner, mode, checkout.dir),
    runsHook: restore === undefined,
  };
  const configuredEnv = await readConfiguredEnv(checkout.dir, config);

  const timeoutMs = config.lockTimeoutMs + (config.setup === undefined ? 0 : config.setupTimeoutMs);
  return services.ledger.withLock(request.ref, { signal, timeoutMs }, async (held) => {
    await clearUnusable(request, held);
    if (restore && held.current) {
      throw new TreeleaseError("resource_invalid", `This owner already has a workspace, at ${held.lease.site.dir}.`, {
        hint: "A rescue is restored only into a new workspace: use another owner, or finish that one first.",
      });
    }
    try {
      if (mode === "shared") return toResource(await shareCheckout(request, held), configuredEnv);
      const lease = held.current ? await reuseLease(request, held.lease) : await createWorkspace(request, held);
      return await handOut(request, held, restore ? await restore(lease) : lease, configuredEnv);
    } catch (error) {
      if (held.current?.handedOut === false) await abandonLease(services, held, acquisition);
      throw error;
    }
  });
}

/** Copies, sets up, and records the lease as its owner's. That record is the commit point of an acquisition. */
async function handOut(request: LeaseRequest, held: HeldLease, lease: Lease, configuredEnv: Env): Promise<GitResource> {
  const { site } = lease;
  const { teardown, setup: command } = request.config;
  const isNew = !lease.handedOut;
  const copied = await copyLocalFiles(request, site, { isNew });
  const needsTeardown = teardown !== undefined;
  if (needsTeardown && command !== undefined) await held.save({ ...lease, needsTeardown });
  const { setup, failure } = await runSetup(request, site, mergeEnv(configuredEnv, leaseEnv(lease)), { isNew });

  const ready = revived({
    ...lease,
    handedOut: true,
    needsTeardown,
    unsaved: undefined,
    data: { ...lease.data, copied, setup },
  });
  await allFinished([held.save(ready), isNew && markHandedOut(site), isNew && clearScratch(site)]);
  if (isNew) scheduleRefill(request, shapeOf(request));
  const resource = toResource(ready, configuredEnv);
  if (failure === undefined) return resource;
  throw new TreeleaseError("resource_setup", `The workspace is at ${site.dir}, but ${failure}`, {
    hint: "Setup's output is in the log. Mend it and try again: the same owner gets this workspace back, and setup runs again.",
    resource,
  });
}
