import type { Stats } from "node:fs";
import { readFile, stat, utimes } from "node:fs/promises";
import { snapshotLooseFiles } from "@treelease/git";
import { isTouched, sleep, writeStamp } from "@treelease/system";
import { looseFileOptions } from "../cleanup/examine.js";
import type { Job } from "../job.js";
import { workTreeOf } from "../site/site.js";
import { indexOf } from "../site/tree.js";
import { type Spare, stampOf, treeOf } from "./store.js";

/** The index of about 20,000 files. Walking more than that takes longer than all the rest of a claim. */
const LARGE_INDEX_BYTES = 2 * 2 ** 20;
/** So a large tree is taken on trust for this long after it was last seen untouched. */
const TRUSTED_MS = 5 * 60_000;
/** Hashing a few hundred files again costs less than waiting would. */
const SMALL_INDEX_BYTES = 48 * 1024;

/** Whether a spare is still as we left it. */
export async function isIntact(job: Job, spare: Spare): Promise<boolean> {
  const tree = treeOf(spare);
  try {
    const [index, stamp, sealed] = await Promise.all([
      stat(indexOf(tree)),
      stat(stampOf(spare)),
      readFile(stampOf(spare), "utf8"),
      stat(tree.dir),
    ]);
    if (sealed !== identityOf(index)) return false;
    const isLarge = index.size > LARGE_INDEX_BYTES;
    if (!isLarge || Math.abs(job.services.now() - stamp.mtimeMs) > TRUSTED_MS) {
      if (await hasChanged(job, spare)) return false;
      if (isLarge && spare.origin === "template") await seal(spare);
    }
    await trustIndex(spare);
    return true;
  } catch {
    return false;
  }
}

/** Marks the moment at which a tree is finished. */
export async function seal(spare: Spare): Promise<void> {
  const index = await stat(indexOf(treeOf(spare)));
  if (!(await writeStamp(stampOf(spare), identityOf(index))))
    throw new Error("The file system's clock is too coarse to keep spares.");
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
