import { mkdir, readdir, rm } from "node:fs/promises";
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
import { surveyRevision } from "./survey.js";

/**
 * All the room that a revision needs, learnt before anything is evicted for it. Only its pack can tell, and the pool
 * has no room for that, so the pack lies in the state directory for as long as it is read. It may take no more than
 * eviction could free, and no more than half of what is free there. It needs the source's writer lock.
 */
export async function sizeByTrial(
  context: Context,
  job: Omit<StagingJob, "budget">,
  attainableBytes: number,
): Promise<number> {
  const { site, remote, tip, signal } = job;
  const base = baseOf(job);
  const dir = join(trialsDir(context), site.id);
  const store = { ...stagingStore(context, site, signal), ...partsOf(dir) };
  let packBytes = 0;
  async function* bounded(freeBytes: number): AsyncGenerator<Buffer> {
    for await (const chunk of remote.fetchPack(tip, base?.commit)) {
      packBytes += chunk.length;
      if (packBytes > Math.min(attainableBytes, freeBytes / 2)) throw noRoom(packBytes);
      yield chunk;
    }
  }
  await removeTrial(context, site.id);
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await initStore(store, remote.objectFormat);
    if (base) await borrowObjects(store, partsOf(site.current).gitDir);
    await setShallow(store, base ? [base.commit, tip.commit] : [tip.commit]);
    await indexPack(store, Readable.from(bounded((await diskSpaceAt(dir)).freeBytes), { objectMode: false }));
    const { maxEntries } = context.settings;
    return packBytes + (await surveyRevision(store, { base, commit: tip.commit, maxEntries })).neededBytes;
  } finally {
    await rm(dir, { recursive: true, force: true });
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
