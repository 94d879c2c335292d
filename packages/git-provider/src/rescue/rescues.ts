import { dropSaved, exportSaved } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { isRecordId, withLock } from "@treelease/system";
import type { GitResource, RescueInfo, Rescues } from "../api.js";
import { describeDamaged } from "../ledger/info.js";
import type { Services } from "../services.js";
import { restoreRescue } from "./restore.js";
import { describeRescue, locationOf, type Rescue } from "./store.js";

export async function listRescues(services: Services): ReturnType<Rescues["list"]> {
  const { records, damaged } = await services.rescues.list();
  const oldestFirst = [...records].sort(([, a], [, b]) => a.createdAt - b.createdAt);
  return {
    rescues: oldestFirst.map(([id, rescue]) => describeRescue(services, id, rescue)),
    damaged: damaged.map(describeDamaged),
  };
}

export function restoreById(
  services: Services,
  id: string,
  request: Parameters<Rescues["restore"]>[1],
): Promise<GitResource> {
  return withRescue(services, id, (rescue) => restoreRescue(services, id, rescue, request));
}

export async function exportRescue(services: Services, id: string, toDir: string): Promise<void> {
  await withRescue(services, id, (rescue) => exportSaved(rescue.saved, { ...locationOf(services, id, rescue), toDir }));
}

export function dropRescue(services: Services, id: string): Promise<RescueInfo> {
  return withRescue(services, id, async (rescue) => {
    const location = locationOf(services, id, rescue);
    // The record goes last, so that a drop which was cut short can be asked for again.
    await dropSaved(location, location);
    await services.rescues.remove(id);
    return describeRescue(services, id, rescue);
  });
}

function withRescue<T>(services: Services, id: string, use: (rescue: Rescue) => Promise<T>): Promise<T> {
  return withLock(services.lockPath("rescue", String(id)), { what: `the rescue ${id}` }, async () => {
    const rescue = isRecordId(id) ? await services.rescues.read(id) : undefined;
    if (rescue) return use(rescue);
    throw new TreeleaseError("resource_not_found", `There is no rescue ${JSON.stringify(String(id).slice(0, 80))}.`, {
      hint: "treelease rescue list shows the rescues.",
    });
  });
}
