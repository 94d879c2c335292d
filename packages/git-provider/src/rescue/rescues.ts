import { dropSaved, exportSaved, restoreSaved } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { isRecordId, withLock } from "@treelease/system";
import { acquire } from "../acquire/acquire.js";
import type { GitResource, Rescues } from "../api.js";
import { providerEnv } from "../job.js";
import { describeDamaged } from "../ledger/info.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { describeRescue, locationOf, type Rescue } from "./store.js";

export function rescuesOf(open: () => Promise<Services>): Rescues {
  return {
    async list() {
      const services = await open();
      const { records, damaged } = await services.rescues.list();
      const rescues = [...records].map(([id, rescue]) => describeRescue(services, id, rescue));
      return {
        rescues: rescues.sort((a, b) => a.createdAt.localeCompare(b.createdAt)),
        damaged: damaged.map(describeDamaged),
      };
    },
    async restore(id, request) {
      const services = await open();
      return withRescue(services, id, (rescue) => restore(services, id, rescue, request));
    },
    async export(id, toDir) {
      const services = await open();
      await withRescue(services, id, (rescue) =>
        exportSaved(rescue.saved, { ...locationOf(services, id, rescue), toDir }),
      );
    },
    async drop(id) {
      const services = await open();
      return withRescue(services, id, async (rescue) => {
        const location = locationOf(services, id, rescue);
        // The record goes last, so that a drop which was cut short can be asked for again.
        await dropSaved(location, location);
        await services.rescues.remove(id);
        return describeRescue(services, id, rescue);
      });
    },
  };
}

async function restore(
  services: Services,
  id: string,
  rescue: Rescue,
  request: Parameters<Rescues["restore"]>[1],
): Promise<GitResource> {
  const { saved, checkout, sandboxed } = rescue;
  const isClone = saved.kind === "clone";
  const resource = await acquire(
    services,
    {
      ...request,
      // Submodules come back from the rescue, and nothing runs in, or is copied over, what it holds.
      config: { checkout, submodules: !sandboxed, worktreeInclude: false, sparse: [], warm: { spares: 0 } },
      mode: isClone ? "clone" : "fresh",
      params: { base: saved.head, fetch: "never", branch: isClone ? `rescued/${id}` : undefined },
    },
    { runsHook: false },
  );
  const lease = await services.ledger.store.read(resource.ref);
  if (!lease || resource.data.reused) {
    throw new TreeleaseError("resource_invalid", `This owner already has a workspace, at ${resource.dir}.`, {
      hint: "A rescue is restored only into a new workspace: use another owner, or finish that one first.",
    });
  }
  await restoreSaved(workTreeOf(lease.site), saved, {
    ...locationOf(services, id, rescue),
    env: providerEnv(request.hostEnv ?? {}),
    signal: request.signal,
  });
  return resource;
}

function withRescue<T>(services: Services, id: string, use: (rescue: Rescue) => Promise<T>): Promise<T> {
  return withLock(services.lockPath("rescue", id), { what: `the rescue ${id}` }, async () => {
    const rescue = isRecordId(id) ? await services.rescues.read(id) : undefined;
    if (rescue) return use(rescue);
    throw new TreeleaseError("resource_not_found", `There is no rescue ${JSON.stringify(String(id).slice(0, 80))}.`, {
      hint: "treelease rescue list shows the rescues.",
    });
  });
}
