import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { measureCheckout, measureObjects } from "@treelease/git";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import { acquireLock, allFinished, randomId, tryLock, unlessMissing, withLock } from "@treelease/system";
import { listOrphanDirs } from "../cleanup/orphans.js";
import type { BindingConfig } from "../config/resolve.js";
import type { Job } from "../job.js";
import type { Services } from "../services.js";
import { discardSpares } from "../spares/discard.js";
import type { Blueprint } from "./blueprint.js";
import { findRoots } from "./site.js";

export interface Room {
  release(): Promise<void>;
}

interface Headroom {
  freeBytes: number;
  keptBytes: number;
}

export const NO_ROOM_NEEDED: Room = { release: async () => {} };
const MAX_LISTED = 10;

/** What a new tree takes on disk: its files and, for a clone, the checkout's whole object store. */
export async function measureTree(job: Job, { commit, facts, clone, folders }: Blueprint): Promise<number> {
  const [files, objects] = await allFinished([
    measureCheckout(job.git, commit, { isPartial: facts.isPartial, folders }),
    clone ? measureObjects(job.git) : 0,
  ]);
  return files + objects;
}

/**
 * Sets room aside on the workspaces' disk until it is released, or refuses. Other processes' trees in the making count
 * as written.
 */
export async function reserveRoom(job: Job, measure: () => Promise<number>): Promise<Room> {
  const { services, config, purpose } = job;
  if (config.disk.fullPercent === 100) return NO_ROOM_NEEDED;
  const neededBytes = await measure();
  const attempt = () =>
    withLock(services.lockPath("disk", ""), { signal: job.signal, what: "the disk check" }, async () => {
      const [headroom, promisedBytes] = await Promise.all([readHeadroom(services, config.disk), sumPromised(services)]);
      if (!headroom) return NO_ROOM_NEEDED;
      if (headroom.freeBytes - promisedBytes - neededBytes < headroom.keptBytes) return { ...headroom, promisedBytes };
      // The promise is a lock whose name is its size: it needs no space, and ends with its holder.
      return acquireLock(join(promisesDir(services), `${neededBytes}-${randomId()}`));
    });
  let outcome = await attempt();
  if (!("release" in outcome) && purpose === "workspace") {
    await services.background.cancelAll();
    await discardSpares(services, ({ site }) => !site.onPool);
    outcome = await attempt();
  }
  if ("release" in outcome) return outcome;

  const promised =
    outcome.promisedBytes > 0 ? `, ${formatBytes(outcome.promisedBytes)} is promised to workspaces being made` : "";
  const removable = (await listRemovable(job)).map(({ name }) => name);
  const more = removable.length > MAX_LISTED ? `, and ${removable.length - MAX_LISTED} more` : "";
  throw new TreeleaseError(
    "resource_exhausted",
    `Not enough disk space for a ${purpose}: ${formatBytes(outcome.freeBytes)} is free${promised}, the checkout needs ${formatBytes(neededBytes)}, and ${formatBytes(outcome.keptBytes)} is kept free. ` +
      (removable.length > 0
        ? `These can go: ${removable.slice(0, MAX_LISTED).join(", ")}${more}.`
        : "No workspace of this scope can go."),
    {
      hint: "Free some space (treelease sweep, treelease review list), or change diskFullPercent or diskReserveBytes.",
      reason: "no_space",
    },
  );
}

/** How much may still be written; negative when the disk is past its limit, and infinite when that is off or unknown. */
export async function spareBytesOnDisk(services: Services, disk: BindingConfig["disk"]): Promise<number> {
  const headroom = disk.fullPercent === 100 ? undefined : await readHeadroom(services, disk);
  return headroom ? headroom.freeBytes - headroom.keptBytes : Number.POSITIVE_INFINITY;
}

/** The scope's workspaces whose owner has finished, and directories that no lease holds. */
export async function listRemovable({ services, scopeId }: Job): Promise<{ name: string }[]> {
  const [{ records }, orphans] = await Promise.all([services.ledger.list({ cached: true }), listOrphanDirs(services)]);
  const finished = [...records.values()].filter(
    ({ owner, state, mode }) =>
      owner.scopeId === scopeId && mode !== "shared" && (state === "retained" || state === "cleanup_failed"),
  );
  return [
    ...finished.map(({ ref, mode, state, site }) => ({ name: `${mode} ${ref} (${state}, ${site.dir})` })),
    ...orphans.map(({ dir }) => ({ name: `${basename(dir)} (no lease, ${dir})` })),
  ];
}

/** A disk that cannot be read stops nothing. */
async function readHeadroom(
  services: Services,
  { fullPercent, reserveBytes }: BindingConfig["disk"],
): Promise<Headroom | undefined> {
  try {
    const { freeBytes, totalBytes } = await services.diskSpace((await findRoots(services)).workspaces);
    return totalBytes > 0
      ? { freeBytes, keptBytes: Math.min((totalBytes * (100 - fullPercent)) / 100, reserveBytes) }
      : undefined;
  } catch {
    return undefined;
  }
}

async function sumPromised(services: Services): Promise<number> {
  const names = (await unlessMissing(readdir(promisesDir(services)))) ?? [];
  const sizes = names.map(async (name) => {
    const abandoned = await tryLock(join(promisesDir(services), name));
    await abandoned?.release();
    return abandoned ? 0 : Number.parseInt(name, 10);
  });
  return (await Promise.all(sizes)).reduce((sum, bytes) => sum + bytes, 0);
}

function promisesDir({ stateDir }: Services): string {
  return join(stateDir, "locks", "room");
}
