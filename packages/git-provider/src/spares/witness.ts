import { join } from "node:path";
import { watchTree, writeAtomically } from "@treelease/system";
import { readText } from "../checkout/facts.js";
import type { Services } from "../services.js";
import { type Spare, treeOf } from "./store.js";

// Walking a spare for changes takes longer than all the rest of a claim. A witness answers at once that there were none
// since the last walk: on the pool the root's stamp, and elsewhere a watch, which only the process that set it can ask.

/** Whether a spare is unchanged, by its witness or else by `hasChanged`. */
export async function isUnchanged(
  services: Services,
  spare: Spare,
  hasChanged: () => Promise<boolean>,
): Promise<boolean> {
  const { site } = spare;
  if (!site.onPool) return isWatched(services, spare) || !(await hasChanged());
  const file = join(site.scratch, "root-stamp");
  const [stamp, noted] = await Promise.all([services.pool().then((pool) => pool.stampOf(site.dir)), readText(file)]);
  if (stamp !== undefined && stamp === noted) return true;
  if (await hasChanged()) return false;
  if (stamp !== undefined) await writeAtomically(file, stamp, { durable: false }).catch(() => {});
  return true;
}

/** Sets a watch on a plain tree. It counts only if `hasChanged`, asked once the watch is there, says no. */
export async function startWatch(services: Services, spare: Spare, hasChanged?: () => Promise<boolean>): Promise<void> {
  if (services.isShortLived || spare.site.onPool || isWatched(services, spare)) return;
  endSpentWatches(services);
  const isAsSealed = hasChanged && (async () => !(await hasChanged()));
  const watch = await watchTree(treeOf(spare).dir, isAsSealed).catch(() => undefined);
  if (!watch) return;
  endWatch(services, spare.site.id);
  services.watches.set(spare.site.id, watch);
}

export function endWatch({ watches, background }: Services, siteId: string): void {
  const watch = watches.get(siteId);
  watches.delete(siteId);
  if (watch) background.track(watch.close());
}

/** Ends the watches of trees that have changed, as those do that another process claims or discards. */
export function endSpentWatches(services: Services): void {
  for (const [siteId, watch] of services.watches) if (!watch.isQuiet()) endWatch(services, siteId);
}

function isWatched({ watches }: Services, { site }: Spare): boolean {
  return watches.get(site.id)?.isQuiet() === true;
}
