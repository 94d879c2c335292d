import { refreshIndex } from "@treelease/git";
import { LEASE_ENV, messageOf, TreeleaseError } from "@treelease/resource-contract";
import { acquireLock, withLock } from "@treelease/system";
import type { WarmResult } from "../api.js";
import { resolveBase } from "../checkout/base.js";
import { readFacts } from "../checkout/facts.js";
import { copyLocalFiles } from "../furnish/copy.js";
import { readConfiguredEnv } from "../furnish/env.js";
import { runSetup } from "../furnish/setup.js";
import { type Job, markedGit, withSignal } from "../job.js";
import { policyOf } from "../ledger/lease.js";
import { attachTree } from "../site/attach.js";
import { type Blueprint, drawBlueprint } from "../site/blueprint.js";
import { produceTree, roomForTree } from "../site/produce.js";
import { planSite } from "../site/site.js";
import { discardSpare, discardSpares } from "./discard.js";
import {
  commonSlotOf,
  draftSpare,
  listUsable,
  type Shape,
  type Spare,
  saveSpare,
  slotOf,
  spareLockOf,
  treeOf,
} from "./store.js";
import { updateTemplate } from "./template.js";
import { isIntact, outwaitRacyIndex, seal, watchFromNow } from "./verify.js";

const BUILD_WAIT_MS = 60 * 60_000;

/** Fills a slot once things are quiet, from what the checkout has: the claim will fetch anyway. */
export function scheduleRefill(job: Job, shape: Shape): void {
  const { services, config, scopeId, checkout } = job;
  if (config.spares === 0) return;
  services.background.schedule(slotOf(job, shape), config.refillDelayMs, (signal) =>
    fillSlot({ ...withSignal(job, signal), log: () => {} }, shape, "never").catch((error: unknown) => {
      if (!signal.aborted)
        services.emit({ type: "spare_failed", scopeId, checkout: checkout.dir, message: messageOf(error) });
    }),
  );
}

/** Makes spares until the slot has as many as configured. One process at a time does so. */
export function fillSlot(request: Job, shape: Shape, fetch: "try" | "never"): Promise<WarmResult> {
  const job: Job = { ...request, purpose: "spare" };
  const { services, config, scopeId, checkout, signal } = job;
  const slot = slotOf(job, shape);
  const common = commonSlotOf(slot);
  return withLock(
    services.lockPath("fill", common),
    { signal, timeoutMs: BUILD_WAIT_MS, what: "spares being made" },
    async () => {
      const facts = await readFacts(job);
      const { commit } = await resolveBase(job, facts, { fetch });
      const blueprint = await drawBlueprint(job, facts, { ...shape, commit });
      if (config.pool) await updateTemplate(job, shape.kind, blueprint, commit);
      await discardSpares(
        services,
        (spare) => [slot, common].includes(spare.slot) && spare.isReady && spare.treeKey !== blueprint.treeKey,
        job.env,
      );

      const made: Spare[] = [];
      // Bounded, as acquisitions may take them as fast as they are made.
      while (made.length < config.spares && (await listUsable(services, slot)).length < config.spares) {
        const startedAt = performance.now();
        made.push(await buildSpare(job, shape, common, blueprint));
        services.emit({
          type: "spare_ready",
          scopeId,
          checkout: checkout.dir,
          durationMs: performance.now() - startedAt,
        });
      }
      const last = made.at(-1);
      if (last && last.origin !== "prepared" && fetch === "try") await outwaitRacyIndex(last, signal).catch(() => {});
      const ready = await listUsable(services, slot);
      for (const spare of ready) await watchFromNow(job, spare);
      return { scopeId, checkout: checkout.dir, kind: shape.kind, ready: ready.length, made: made.length };
    },
  );
}

async function buildSpare(job: Job, { kind }: Shape, slot: string, blueprint: Blueprint): Promise<Spare> {
  const { services, config } = job;
  const site = await planSite(services, job.checkout, { kind, onPool: config.pool });
  const origin = config.preparesSpares ? "prepared" : config.pool ? "snapshot" : "spare";
  let spare = await draftSpare(services, { site, slot, origin, disk: config.disk }, blueprint);
  const lock = await acquireLock(spareLockOf(services, spare));
  try {
    const room = await roomForTree(job, blueprint);
    const tree = { site, dir: treeOf(spare).dir };
    // Record first: if we die after this line, a later pass has something to follow.
    await saveSpare(services, spare)
      .then(() => produceTree(job, tree, blueprint, blueprint.commit))
      .finally(room.release);
    if (spare.origin === "prepared") {
      await attachTree(job, tree, blueprint, undefined);
      spare = { ...spare, policy: policyOf(config, job.grantedEnv) };
      await saveSpare(services, spare);
      await prepare(job, spare);
      // Setup may have edited tracked files, so only git can tell which entries to trust.
      await outwaitRacyIndex(spare, job.signal);
      await refreshIndex(markedGit(job, site.id, site.dir));
    }
    await seal(services, spare);
    // A snapshot's inodes are all still on disk. Walking them now spares the claim, and the first `git status`, that wait.
    if (site.onPool) await isIntact(job, spare);
    spare = { ...spare, isReady: true };
    await saveSpare(services, spare);
    await lock.release();
    return spare;
  } catch (error) {
    await discardSpare(services, { spare, lock }, job.env);
    throw error;
  }
}

/** Runs setup at the path that the spare will keep, with the binding's environment and no lease's. */
async function prepare(job: Job, { site }: Spare): Promise<void> {
  await copyLocalFiles(job, site, { isNew: true });
  const layer = {
    ...(await readConfiguredEnv(job.checkout.dir, job.config)),
    [LEASE_ENV.marker]: site.id,
    [LEASE_ENV.dir]: site.dir,
  };
  const { failure } = await runSetup(job, site, layer, { isNew: true });
  if (failure === undefined) return;
  throw new TreeleaseError("resource_unavailable", `A spare could not be prepared: ${failure}`, {
    hint: "Mend setup; its output is in the log of treelease warm. It gets no lease's ref or ports there.",
  });
}
