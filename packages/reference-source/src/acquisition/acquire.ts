import { PoolFullError } from "@treelease/btrfs-pool";
import { GitError } from "@treelease/git";
import { hasErrno, pathExists } from "@treelease/system";
import { type Contact, hasReason } from "../access/contact.js";
import type { Context } from "../context.js";
import type { Tip } from "../remote/remote.js";
import { Budget, noRoom, SizeUnknown } from "../storage/budget.js";
import { blameRevision } from "../storage/flaws.js";
import { type Manifest, manifestIn } from "../storage/layout.js";
import { publishStaging, removeReplaced } from "../storage/publication.js";
import { recoverStaging, type Site } from "../storage/recovery.js";
import { stageRevision } from "../storage/staging.js";
import { tooLarge } from "../storage/survey.js";
import { type Trial, withTrial } from "../storage/trial.js";
import { updateMirrors } from "../views/mirrors.js";
import type { Running } from "./operations.js";

export interface Acquisition<T> extends Running {
  site: Site;
  contact: Contact;
  tip: Tip;
  record(manifest: Manifest): Promise<T>;
}

/** Fetches, checks out and publishes a commit, within reserved room. It needs the source's writer lock and a slot. */
export async function acquire<T>(context: Context, acquisition: Acquisition<T>): Promise<T> {
  const { site, signal } = acquisition;
  const published = await manifestIn(site.current).read();
  await recoverStaging(context, site, published);
  await updateMirrors(context, site.pool, site.id);
  await removeReplaced(site);
  try {
    return await attempt(context, acquisition, published).catch(async (error: unknown) => {
      if (error instanceof SizeUnknown) {
        const { attainableBytes } = error;
        const job = { ...acquisition, remote: acquisition.contact.remote, published, attainableBytes };
        return withTrial(context, job, (trial) => attempt(context, acquisition, published, trial));
      }
      // Deleted generations count against the limit until the kernel has cleaned them away.
      if (!published || !isOverLimit(error) || (await site.pool.reclaim({ signal })).freedBytes === 0) throw error;
      return attempt(context, acquisition, published);
    });
  } catch (error) {
    if (error instanceof PoolFullError) throw noRoom(error.neededBytes);
    if (error instanceof SizeUnknown) throw noRoom(0);
    throw isOverLimit(error) ? tooLarge(site.pool.perRootBytes) : blameRevision(error);
  }
}

async function attempt<T>(
  context: Context,
  acquisition: Acquisition<T>,
  published: Manifest | undefined,
  trial?: Trial,
): Promise<T> {
  const { site, contact, signal } = acquisition;
  const budget = new Budget(context, site.pool, signal);
  try {
    if (published && (await pathExists(site.staging))) budget.root = site.staging;
    if (trial) await budget.ensure(trial.neededBytes);
    const { remote } = trial ?? contact;
    return await stageRevision(context, { ...acquisition, remote, budget, published }, (manifest) => {
      acquisition.report({ phase: "publishing" });
      const record = (): Promise<T> => acquisition.record(manifest);
      const { reservation } = budget;
      return publishStaging(context, site, { reservation, signal, confirm: contact.assertGranted, record });
    });
  } finally {
    await budget.close();
  }
}

function isOverLimit(error: unknown): boolean {
  if (error instanceof GitError) return /Disk quota exceeded|attempting to allocate/.test(error.stderr);
  // Node has no name for EDQUOT before version 22.
  return hasReason(error, "root_full") || hasErrno(error, "EDQUOT", "Unknown system error -122");
}
