import { Readable } from "node:stream";
import {
  checkOutAndConvert,
  checkOutStore,
  indexPack,
  initStore,
  objectTypeInStore,
  repackStore,
  type SourceStore,
  setShallow,
} from "@treelease/git";
import { throwIfAborted } from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import type { Running } from "../acquisition/operations.js";
import type { Context } from "../context.js";
import type { Remote, Tip } from "../remote/remote.js";
import type { Budget } from "./budget.js";
import { notACommit } from "./flaws.js";
import { type Manifest, manifestIn } from "./layout.js";
import { disarmLinks } from "./links.js";
import { vouchForIndex } from "./prepare.js";
import { rollBack, type Site, stagingStore } from "./recovery.js";
import { type Survey, surveyRevision, tooLarge } from "./survey.js";

export interface StagingJob extends Running {
  site: Site;
  budget: Budget;
  remote: Pick<Remote, "fetchPack" | "objectFormat">;
  tip: Tip;
  published: Manifest | undefined;
}

const MAX_ADDED_PACKS = 32;
const LEAST_REPACK_BYTES = 2 ** 20;
const REPORT_EVERY_MS = 100;

/** Brings staging to the tip and runs `publish` on it. After any failure, staging is as it was. */
export async function stageRevision<T>(
  context: Context,
  job: StagingJob,
  publish: (manifest: Manifest) => Promise<T>,
): Promise<T> {
  const { site, tip } = job;
  const store = stagingStore(context, site, job.signal);
  const base = baseOf(job);
  let isTreeChanged = false;
  try {
    const fetchedBytes = await download(job, store, base);
    job.report({ phase: "checking-out" });
    const [, survey] = await allFinished([
      assertCommit(store, tip.commit),
      surveyRevision(store, {
        base,
        commit: tip.commit,
        packBytes: fetchedBytes,
        maxEntries: context.settings.maxEntries,
      }),
    ]);
    await job.budget.ensure(survey.neededBytes);
    isTreeChanged = true;
    const links = await checkOut(store, { from: base?.commit, to: tip.commit }, survey);
    const manifest: Manifest = {
      commit: tip.commit,
      fetchedAtMs: context.settings.now(),
      contentBytes: survey.contentBytes,
      links,
      ...(await tidyPacks(job, store, base, fetchedBytes)),
    };
    await manifestIn(site.staging).write(manifest);
    return await publish(manifest);
  } catch (error) {
    // Publication may have passed its commit point, so the published root is asked again.
    const current = await manifestIn(site.current).read();
    await rollBack(context, site, base && current, { isTreeChanged });
    throw error;
  }
}

/** What a fetch can build on. A repository that was replaced by one with another hash shares nothing with its past. */
export function baseOf({ published, tip }: Pick<StagingJob, "published" | "tip">): Manifest | undefined {
  return published?.commit.length === tip.commit.length ? published : undefined;
}

async function download(job: StagingJob, store: SourceStore, base: Manifest | undefined): Promise<number> {
  const { budget, tip } = job;
  await budget.spend(0);
  job.report({ phase: "fetching", receivedBytes: 0 });
  // The server works on the pack while staging is made ready.
  const chunks = job.remote.fetchPack(tip, base?.commit);
  const first = chunks.next();
  first.catch(() => {});
  await openStaging(job, store, base);
  await setShallow(store, base ? [base.commit, tip.commit] : [tip.commit]);

  let receivedBytes = 0;
  let reportedAt = 0;
  async function* metered(): AsyncGenerator<Buffer> {
    for (let next = await first; !next.done; next = await chunks.next()) {
      receivedBytes += next.value.length;
      if (receivedBytes > store.limitBytes) throw tooLarge(store.limitBytes);
      await budget.spend(next.value.length);
      if (performance.now() - reportedAt > REPORT_EVERY_MS) {
        reportedAt = performance.now();
        job.report({ phase: "fetching", receivedBytes });
      }
      yield next.value;
    }
  }
  const pack = Readable.from(metered(), { objectMode: false });
  await indexPack(store, pack).finally(() => pack.destroy());
  return receivedBytes;
}

async function openStaging(job: StagingJob, store: SourceStore, base: Manifest | undefined): Promise<void> {
  const { site, budget, published, signal } = job;
  const { pool, staging, current } = site;
  const options = { signal, limit: published && { sharedWith: current } };
  if (base) {
    if (!budget.root)
      await budget.open(staging, (reservation) => pool.snapshot(current, staging, { ...options, reservation }));
    await Promise.all([manifestIn(staging).remove(), vouchForIndex(store.gitDir)]);
    return;
  }
  if (published) await pool.delete(staging);
  await budget.open(staging, (reservation) => pool.create(staging, { ...options, reservation }));
  await initStore(store, job.remote.objectFormat);
}

/** Returns the links that are plain files in the new tree. */
async function checkOut(
  store: SourceStore,
  { from, to }: { from: string | undefined; to: string },
  { keptLinks, newLinks, changesAttributes }: Survey,
): Promise<string[]> {
  if (from !== undefined && changesAttributes) {
    await checkOutAndConvert(store, { from, to });
    return disarmLinks(store.treeDir, [...keptLinks, ...newLinks]);
  }
  await checkOutStore(store, { from, to });
  return [...keptLinks, ...(await disarmLinks(store.treeDir, newLinks))];
}

async function assertCommit(store: SourceStore, id: string): Promise<void> {
  const type = await objectTypeInStore(store, id);
  if (type !== "commit") throw notACommit(type, id);
}

/** Each refresh adds a pack. Now and then they become one again, without the objects of past revisions. */
async function tidyPacks(
  job: StagingJob,
  store: SourceStore,
  base: Manifest | undefined,
  fetchedBytes: number,
): Promise<Pick<Manifest, "packBytes" | "added">> {
  const none = { packs: 0, bytes: 0 };
  if (!base) return { packBytes: fetchedBytes, added: none };
  const added = { packs: base.added.packs + 1, bytes: base.added.bytes + fetchedBytes };
  const untidy = { packBytes: base.packBytes, added };
  if (added.packs < MAX_ADDED_PACKS && added.bytes < Math.max(base.packBytes / 2, LEAST_REPACK_BYTES)) return untidy;
  try {
    await job.budget.ensure(base.packBytes + added.bytes);
    return { packBytes: await repackStore(store), added: none };
  } catch {
    // Without room for a second copy of the objects, the refresh is still good.
    throwIfAborted(job.signal);
    return untidy;
  }
}
