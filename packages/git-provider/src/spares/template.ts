import { copyFile, mkdir } from "node:fs/promises";
import { copyIndex } from "@treelease/git";
import { throwIfAborted } from "@treelease/resource-contract";
import { allFinished, digestOf, stopStrays, withLock } from "@treelease/system";
import { type Job, withSignal } from "../job.js";
import type { Blueprint } from "../site/blueprint.js";
import { admitted, writeRoot } from "../site/pool-root.js";
import { eraseSite, planSite, type Site } from "../site/site.js";
import { applyMove, indexOf, planMove, tipsFileOf } from "../site/tree.js";
import { draftSpare, idOf, isUsable, listSlot, type Shape, type Spare, saveSpare, treeOf } from "./store.js";
import { isIntact, outwaitRacyIndex, seal } from "./verify.js";

// A template is a root that only we write. It is updated under its lock, and snapshotted under the same lock, shared.

const TEMPLATE_WAIT_MS = 30 * 60_000;
const TOUCH_EVERY_MS = 86_400_000;

/** Snapshots the template at a site, with its index, and says what the snapshot holds. */
export async function snapshotTemplate(
  job: Job,
  site: Site,
  blueprint: Blueprint,
  baseCommit: string | undefined,
): Promise<Pick<Spare, "commit" | "treeKey"> | undefined> {
  const kind = blueprint.clone ? "clone" : "worktree";
  await updateTemplate(job, kind, blueprint, baseCommit);
  return withTemplateLock(job, kind, blueprint, { shared: true }, async (slot) => {
    const template = (await listSlot(job.services, slot)).find(({ isReady }) => isReady);
    if (!template) return undefined;
    const pool = await job.services.pool();
    await mkdir(site.scratch, { recursive: true });
    await allFinished([
      admitted(job, (admission) => pool.snapshot(template.site.dir, site.dir, admission)),
      copyIndex(indexOf(template), indexOf({ site })),
      blueprint.clone && copyFile(tipsFileOf(template.site), tipsFileOf(site)),
    ]);
    return template;
  });
}

/** Makes the template, or brings it to the base branch's commit. Without that commit, one that exists stays where it is. */
export function updateTemplate(
  job: Job,
  kind: Shape["kind"],
  blueprint: Blueprint,
  baseCommit: string | undefined,
): Promise<void> {
  const key = digestOf([templateSlot(job, kind, blueprint), blueprint.treeKey, baseCommit]);
  const update = (_: unknown, signal: AbortSignal): Promise<void> => {
    const shared = withSignal(job, signal);
    return withTemplateLock(shared, kind, blueprint, { shared: false }, async (slot) => {
      for (const template of await listSlot(job.services, slot)) {
        if (await advance(shared, template, { ...blueprint, commit: baseCommit ?? template.commit })) return;
        await erase(shared, template);
      }
      await build(shared, kind, slot, { ...blueprint, commit: baseCommit ?? blueprint.commit });
    });
  };
  return job.services.templateUpdates.join(key, undefined, update, job.signal);
}

/** False when the template is beyond use. */
async function advance(job: Job, template: Spare, blueprint: Blueprint): Promise<boolean> {
  const { services } = job;
  await (await services.pool()).assertMounted();
  try {
    if (!(await isUsable(services, template)) || !(await isIntact(job, template))) return false;
    const move = await planMove(job, treeOf(template), template, blueprint);
    if (!move) return false;
    if (template.commit !== blueprint.commit) {
      // Not flushed, like the files: after a loss of power no spare is trusted.
      await services.spares.write(idOf(template), { ...template, isReady: false }, { durable: false });
      await applyMove(job, treeOf(template), move, blueprint);
      await seal(services, template);
    } else if (services.now() - template.usedAt < TOUCH_EVERY_MS) return true;
    await saveSpare(services, { ...template, commit: blueprint.commit, usedAt: services.now() });
    return true;
  } catch {
    throwIfAborted(job.signal);
    return false;
  }
}

async function build(job: Job, kind: Shape["kind"], slot: string, blueprint: Blueprint): Promise<void> {
  const { services } = job;
  const site = await planSite(services, job.checkout, { kind, onPool: true });
  const template = await draftSpare(services, { site, slot, origin: "template", disk: job.config.disk }, blueprint);
  await saveSpare(services, template);
  try {
    await writeRoot(job, treeOf(template), blueprint, "ceiling");
    await seal(services, template);
    // Every snapshot inherits this index, so one wait here saves each of them from hashing every file.
    await outwaitRacyIndex(template, job.signal);
    // The first snapshot would flush it anyway. Done now, the root's stamp can vouch for what this walk finds.
    await (await import("@treelease/btrfs-pool")).flushVolume(site.dir);
    await isIntact(job, template);
    await saveSpare(services, { ...template, isReady: true });
  } catch (error) {
    await erase(job, template).catch(() => {});
    throw error;
  }
}

async function erase({ services }: Job, template: Spare): Promise<void> {
  await stopStrays({ marker: template.site.id });
  await eraseSite(services, template.site);
  await services.spares.remove(idOf(template), { durable: false });
}

function withTemplateLock<T>(
  job: Job,
  kind: Shape["kind"],
  blueprint: Blueprint,
  { shared }: { shared: boolean },
  use: (slot: string) => Promise<T>,
): Promise<T> {
  const slot = templateSlot(job, kind, blueprint);
  const options = {
    shared,
    signal: job.signal,
    timeoutMs: TEMPLATE_WAIT_MS,
    what: `the template of ${job.checkout.dir}`,
  };
  return withLock(job.services.lockPath("spare", slot), options, () => use(slot));
}

/** No scope: a template has never been anybody's. */
function templateSlot({ checkout, config, sandboxed }: Job, kind: Shape["kind"], { folders }: Blueprint): string {
  return digestOf(["template", checkout.dir, kind, kind === "clone" && config.remote, folders, sandboxed], 16);
}
