import type { Stats } from "node:fs";
import { stat, utimes } from "node:fs/promises";
import { relative } from "node:path";
import { listTracked, snapshotLooseFiles } from "@treelease/git";
import { allFinished, findLinked, isTouched, readSmallText, sleep, writeStamp } from "@treelease/system";
import { looseFileOptions } from "../cleanup/examine.js";
import { type Job, markedGit } from "../job.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { indexOf } from "../site/tree.js";
import { type Spare, stampOf, treeOf } from "./store.js";
import { isUnchanged, startWatch } from "./witness.js";

/** The index of about 1,000 files. A smaller tree is always walked: that takes a few milliseconds. */
const WATCHED_INDEX_BYTES = 96 * 1024;
/** Of about 20,000. Setting a watch costs nearly a walk, so a smaller tree gets one only when nobody is waiting. */
const LARGE_INDEX_BYTES = 2 * 2 ** 20;
/** Hashing a few hundred files again costs less than waiting would. */
const SMALL_INDEX_BYTES = 48 * 1024;

/** Whether a spare is still as we left it. */
export async function isIntact(job: Job, spare: Spare): Promise<boolean> {
  try {
    const [index, sealed, isSame] = await allFinished([
      stat(indexOf(treeOf(spare))),
      readSmallText(stampOf(spare)),
      isUnchanged(job.services, spare, () => hasChanged(job, spare)),
    ]);
    if (!isSame || sealed !== identityOf(index)) return false;
    await trustIndex(spare);
    return true;
  } catch {
    return false;
  }
}

/** Marks the moment at which a tree is finished. */
export async function seal(services: Services, spare: Spare): Promise<void> {
  const index = await stat(indexOf(treeOf(spare)));
  if (index.size > LARGE_INDEX_BYTES && spare.origin !== "prepared") await startWatch(services, spare);
  if (!(await writeStamp(stampOf(spare), identityOf(index))))
    throw new Error("The file system's clock is too coarse to keep spares.");
}

/** Watches a ready spare, whoever made it, so that this process can claim it without a walk. It needs no lock. */
export async function watchFromNow(job: Job, spare: Spare): Promise<void> {
  // A prepared one is inspected, which takes much longer than a walk.
  const isPrepared = spare.origin === "prepared";
  const index = await stat(indexOf(treeOf(spare))).catch(() => undefined);
  if (!index || (!isPrepared && index.size <= WATCHED_INDEX_BYTES)) return;
  await startWatch(
    job.services,
    spare,
    async () => (isPrepared && (await hasLinkedSource(job, spare))) || hasChanged(job, spare),
  );
}

/** Setup can link a tracked file elsewhere, as pnpm does for a `file:` dependency, and no watch hears of a write there. */
async function hasLinkedSource(job: Job, { site }: Spare): Promise<boolean> {
  const linked = new Set((await findLinked(site.dir)).map((path) => relative(site.dir, path.toString())));
  return linked.size > 0 && (await listTracked(markedGit(job, site.id, site.dir))).some((path) => linked.has(path));
}

/** Waits out the second in which a tree was written, after which git need not read any of its files again. */
export async function outwaitRacyIndex(spare: Spare, signal: AbortSignal | undefined): Promise<void> {
  const { size, mtimeMs } = await stat(indexOf(treeOf(spare)));
  if (size > SMALL_INDEX_BYTES)
    await sleep(Math.min(Math.max(Math.floor(mtimeMs / 1000) * 1000 + 1010 - Date.now(), 0), 1010), signal);
}

// Git hashes every file that is no older than the index, in case it changed unseen within that second. We have just
// seen, by finer times, that none did, so the index may say that it is as new as this moment.
async function trustIndex(spare: Spare): Promise<void> {
  if (spare.origin === "prepared") return;
  // A little behind the clock, as the kernel's stamps on files are.
  const now = new Date(Date.now() - 10);
  await utimes(indexOf(treeOf(spare)), now, now);
}

async function hasChanged(job: Job, spare: Spare): Promise<boolean> {
  if (spare.origin !== "prepared") return isTouched(treeOf(spare).dir, stampOf(spare));
  // Package managers link files from a store, which changes their inodes at every install anywhere.
  const loose = await snapshotLooseFiles(
    workTreeOf(spare.site),
    await looseFileOptions(job.services, spare.site, job.config, job),
  );
  return Object.keys(loose).length > 0;
}

function identityOf({ ino, size }: Stats): string {
  return `${ino} ${size}`;
}
