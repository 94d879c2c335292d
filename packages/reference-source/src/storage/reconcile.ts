import { tryLock } from "@treelease/system";
import type { Context } from "../context.js";
import { updateMirrors } from "../views/mirrors.js";
import { removeIdleViews } from "../views/open.js";
import { removeOrphans } from "./eviction.js";
import { layoutOf, manifestIn } from "./layout.js";
import { removeReplaced } from "./publication.js";
import { recoverStaging, type Site } from "./recovery.js";
import { removeAbandonedTrials } from "./trial.js";

export async function reconcile(context: Context): Promise<void> {
  await context.operations.choresDone();
  const pool = await context.settings.pool();
  await removeIdleViews(context, pool);
  await removeAbandonedTrials(context);
  await removeOrphans(context, pool);
  for (const { id } of await context.catalog.list()) {
    await tidySource(context, { id, pool, ...(await layoutOf(pool, id)) });
  }
}

/** Removes what a source no longer needs, unless somebody is at work on it: then they do. */
export async function tidySource(context: Context, site: Site): Promise<void> {
  const writer = await tryLock(context.locks.writer(site.id));
  if (!writer) return;
  try {
    await updateMirrors(context, site.pool, site.id);
    await removeReplaced(site);
    await recoverStaging(context, site, await manifestIn(site.current).read());
    await context.leases.usesOf(site.id);
  } finally {
    await writer.release();
  }
}
