import type { ResourceOwner } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { HostContext } from "../context.js";
import { executionKey, liveIn, type WorkRecord, workKey } from "./records.js";
import { settle } from "./status.js";

const DEFAULT_HISTORY_LIMIT = 1000;
/** An owner that was never finished and has no lease is forgotten after this long. */
const ABANDONED_AFTER_MS = 7 * 24 * 60 * 60 * 1000;

/** What a whole reconcile pass showed. A provider cannot judge a lease without asking about its owner. */
export interface Census {
  startedAt: number;
  /** Every owner that was asked about or named in a fate. */
  owners: readonly ResourceOwner[];
  /** The providers that judged all their leases. */
  providers: readonly string[];
}

/** Forgets the oldest history past the limit, and never what a lease needs. */
export async function pruneJournal(host: HostContext, census: Census): Promise<void> {
  const { works, executions } = host.journal;
  const limit = host.setup.config.maintenance?.historyLimit ?? DEFAULT_HISTORY_LIMIT;
  const counts = (await Promise.all([works.ids(), executions.ids()])).map((ids) => ids.length);
  // The slack keeps a busy host from listing everything on each pass.
  const isOver = (needed: number): boolean => Math.max(...counts) > needed + limit + Math.floor(limit / 10);
  if (!isOver(new Set(census.owners.map((owner) => JSON.stringify(owner))).size)) return;
  await pruneWorks(host, census, limit);
  await pruneExecutions(host, census, limit);
  await Promise.all([works.removeAbandonedWrites(), executions.removeAbandonedWrites()]);
}

async function pruneWorks(host: HostContext, census: Census, limit: number): Promise<void> {
  const { journal } = host;
  const needed = new Set(census.owners.map(workKey));
  const isSpare = (work: WorkRecord): boolean => {
    const idleMs = census.startedAt - Date.parse(work.updatedAt);
    const isAbandoned = idleMs > ABANDONED_AFTER_MS && work.live.every(({ kind }) => kind === "acquire");
    const isJudged = work.providers.every((provider) => census.providers.includes(provider));
    return isJudged && idleMs > 0 && (work.live.length === 0 || isAbandoned);
  };
  const unneeded = [...(await journal.works.list({ cached: true })).records].filter(([key]) => !needed.has(key));
  const settled = await mapConcurrently(unneeded, 8, ([, work]) => settle(host, work).catch(() => undefined));
  const spare = settled.filter((work) => work !== undefined).filter(isSpare);
  const oldest = spare.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(limit);
  await mapConcurrently(oldest, 8, (ids) =>
    journal.withWork(ids, async (work) => {
      if (work && isSpare(work)) await journal.works.remove(workKey(work), { durable: false });
    }),
  );
}

async function pruneExecutions(host: HostContext, census: Census, limit: number): Promise<void> {
  const { journal } = host;
  const needed = new Set(census.owners.map(executionKey));
  const { records, damaged } = await journal.executions.list({ cached: true });
  const oldest = [...records]
    .filter(([key]) => !needed.has(key))
    .sort(([, a], [, b]) => (b.endedAt ?? b.startedAt).localeCompare(a.endedAt ?? a.startedAt))
    .slice(limit);
  await mapConcurrently(oldest, 8, ([key, { owner, kind }]) =>
    journal
      .withWork(owner, async (work) => {
        if (liveIn(work, owner)) return;
        if (kind === "run") await (await host.executor.get()).forget(owner);
        await journal.executions.remove(key, { durable: false });
      })
      // One damaged work must not keep all the others' history.
      .catch(() => {}),
  );
  const torn = damaged.filter(({ error }) => error.reason === "record_damaged");
  await mapConcurrently(torn, 8, ({ id }) => journal.executions.remove(id, { durable: false }));
}
