import { type Fingerprints, findIgnored, guardedGit, snapshotLooseFiles } from "@treelease/git";
import { allFinished, findUsers } from "@treelease/system";
import { looseFileOptions } from "../cleanup/examine.js";
import type { Job } from "../job.js";
import { type Site, workTreeOf } from "../site/site.js";
import { addPlaced, readPlaced } from "./placed.js";

/** Records what a command writes as ours. A file that was unsaved before stays the owner's, whatever the command does to it. */
export async function adoptingOutput<T>(job: Job, site: Site, isNew: boolean, run: () => Promise<T>): Promise<T> {
  const look = async (): Promise<Fingerprints | undefined> => {
    // With someone else at work in it, nobody can tell whose a new file is.
    if (!isNew && (await findUsers(site.dir)).length > 0) return undefined;
    const options = await looseFileOptions(job.services, site, job.config, job);
    return snapshotLooseFiles(workTreeOf(site), options).catch(() => undefined);
  };
  const before = isNew ? {} : await look();
  const result = await run();
  const written = Object.entries((before && (await look())) ?? {}).filter(
    ([path]) => !Object.hasOwn(before ?? {}, path),
  );
  const output = isNew ? written : await keepLikelyOutput(job, site, written).catch(() => []);
  await addPlaced(job.services, site, Object.fromEntries(output));
  return result;
}

/**
 * Once a workspace's path is known, an editor can save a file there while setup runs, and hold nothing open. So only
 * ignored files, and those that were ours already, are taken for output.
 */
async function keepLikelyOutput(job: Job, site: Site, written: [string, string][]): Promise<[string, string][]> {
  if (written.length === 0) return [];
  const paths = written.map(([path]) => path);
  const [placed, ignored] = await allFinished([
    readPlaced(job.services, site),
    guardedGit(workTreeOf(site), job).then((git) => findIgnored(git, paths)),
  ]);
  return written.filter(([path]) => Object.hasOwn(placed, path) || ignored.has(path));
}
