import { createReadStream } from "node:fs";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { borrowObjects, indexPack, initStore, setShallow } from "@treelease/git";
import { diskSpaceAt, tryLock, unlessMissing } from "@treelease/system";
import { isSourceId } from "../catalog/key.js";
import type { Context } from "../context.js";
import { noRoom } from "./budget.js";
import { partsOf } from "./layout.js";
import { stagingStore, stopWriters } from "./recovery.js";
import { baseOf, type StagingJob } from "./staging.js";
import { surveyRevision, tooLarge } from "./survey.js";

/** A revision that has been downloaded and sized. */
export interface Trial {
  neededBytes: number;
  /** Gives the pack again, from the disk. */
  remote: StagingJob["remote"];
}

/**
 * Learns all the room that a revision needs, before anything is evicted for it. Only its pack can tell, and the pool
 * has no room for that, so the pack lies in the state directory until `use` ends. It may take no more than a source's
 * limit, than eviction could free, or than half of what is free there. It needs the source's writer lock.
 */
export async function withTrial<T>(
  context: Context,
  job: Omit<StagingJob, "budget"> & { attainableBytes: number },
  use: (trial: Trial) => Promise<T>,
): Promise<T> {
  const { site, remote, tip, signal } = job;
  const [base, { objectFormat }] = [baseOf(job), remote];
  const dir = join(trialsDir(context), site.id);
  const store = { ...stagingStore(context, site, signal), ...partsOf(dir) };
  // A reader of the pack that stops halfway would keep it open.
  const ended = new AbortController();
  await removeTrial(context, site.id);
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await initStore(store, objectFormat);
    if (base) await borrowObjects(store, partsOf(site.current).gitDir);
    await setShallow(store, base ? [base.commit, tip.commit] : [tip.commit]);
    const { freeBytes } = await diskSpaceAt(dir);
    const download = bounded(
      remote.fetchPack(tip, base?.commit),
      store.limitBytes,
      Math.min(job.attainableBytes, freeBytes / 2),
    );
    const pack = await indexPack(store, Readable.from(download, { objectMode: false }));
    const { size: packBytes } = await stat(pack);
    const { maxEntries } = context.settings;
    const { neededBytes } = await surveyRevision(store, { base, commit: tip.commit, packBytes, maxEntries });
    async function* fetchPack(): AsyncGenerator<Buffer> {
      yield* createReadStream(pack, { signal: ended.signal }).on("error", () => {});
    }
    return await use({ neededBytes: packBytes + neededBytes, remote: { objectFormat, fetchPack } });
  } finally {
    ended.abort();
    await rm(dir, { recursive: true, force: true });
  }
}

async function* bounded(chunks: AsyncIterable<Buffer>, limitBytes: number, roomBytes: number): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > limitBytes) throw tooLarge(limitBytes);
    if (bytes > roomBytes) throw noRoom(bytes);
    yield chunk;
  }
}

export async function removeAbandonedTrials(context: Context): Promise<void> {
  for (const id of ((await unlessMissing(readdir(trialsDir(context)))) ?? []).filter(isSourceId)) {
    const writer = await tryLock(context.locks.writer(id));
    if (writer) await removeTrial(context, id).finally(() => writer.release());
  }
}

async function removeTrial(context: Context, id: string): Promise<void> {
  await stopWriters(context, id);
  await rm(join(trialsDir(context), id), { recursive: true, force: true });
}

function trialsDir({ settings }: Context): string {
  return join(settings.dir, "trials");
}
