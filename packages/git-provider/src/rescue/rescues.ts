import { dropSaved, exportSaved } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { isRecordId, withLock } from "@treelease/system";
import type { Rescues } from "../api.js";
import { describeDamaged } from "../ledger/info.js";
import type { Services } from "../services.js";
import { restoreRescue } from "./restore.js";
import { describeRescue, locationOf, type Rescue } from "./store.js";

export function rescuesOf(call: <T>(work: (services: Services) => Promise<T>) => Promise<T>): Rescues {
  const withRescue = <T>(id: string, use: (services: Services, rescue: Rescue) => Promise<T>): Promise<T> =>
    call((services) =>
      withLock(services.lockPath("rescue", String(id)), { what: `the rescue ${id}` }, async () =>
        use(services, await readRescue(services, id)),
      ),
    );
  return {
    list: () =>
      call(async (services) => {
        const { records, damaged } = await services.rescues.list();
        const rescues = [...records].map(([id, rescue]) => describeRescue(services, id, rescue));
        return {
          rescues: rescues.sort((a, b) => a.createdAt.localeCompare(b.createdAt)),
          damaged: damaged.map(describeDamaged),
        };
      }),
    restore: (id, request) => withRescue(id, (services, rescue) => restoreRescue(services, id, rescue, request)),
    export: (id, toDir) =>
      withRescue(id, async (services, rescue) => {
        await exportSaved(rescue.saved, { ...locationOf(services, id, rescue), toDir });
      }),
    drop: (id) =>
      withRescue(id, async (services, rescue) => {
        const location = locationOf(services, id, rescue);
        // The record goes last, so that a drop which was cut short can be asked for again.
        await dropSaved(location, location);
        await services.rescues.remove(id);
        return describeRescue(services, id, rescue);
      }),
  };
}

async function readRescue(services: Services, id: string): Promise<Rescue> {
  const rescue = isRecordId(id) ? await services.rescues.read(id) : undefined;
  if (rescue) return rescue;
  throw new TreeleaseError("resource_not_found", `There is no rescue ${JSON.stringify(String(id).slice(0, 80))}.`, {
    hint: "treelease rescue list shows the rescues.",
  });
}
