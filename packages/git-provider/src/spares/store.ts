import { join } from "node:path";
import { currentBootId, digestOf, type HeldLock, RecordStore, tryLock } from "@treelease/system";
import type { BindingConfig } from "../config/resolve.js";
import type { Job } from "../job.js";
import type { CleanupPolicy } from "../ledger/lease.js";
import type { Services } from "../services.js";
import { isSite, parkedTreeOf, type Site, workTreeOf } from "../site/site.js";
import type { Tree } from "../site/tree.js";

/** A tree that is nobody's yet. Claiming one hands its site, with its id, to a lease. */
export interface Spare {
  site: Site;
  /** Spares of one slot can stand in for each other. */
  slot: string;
  /** A template is never claimed, only snapshotted. */
  origin: "spare" | "recycled" | "prepared" | "snapshot" | "template";
  /** False while it is being made, changed or claimed. Then, once its lock is free, it is debris. */
  isReady: boolean;
  /** A claim renames the record, which is quicker than writing it. So this is read off the record's name. */
  isClaimed?: boolean | undefined;
  commit: string;
  treeKey: string;
  /** Its files were never flushed, so it is trusted only until the machine restarts. */
  bootId: string;
  usedAt: number;
  disk: BindingConfig["disk"];
  /** For a prepared spare: how to undo its setup. */
  policy?: CleanupPolicy | undefined;
}

/** A spare under its lock. */
export interface HeldSpare {
  spare: Spare;
  lock: HeldLock;
}

export interface Shape {
  kind: "worktree" | "clone";
  folders: readonly string[] | undefined;
}

const CLAIMED = "-claimed-";
const COMMON_SLOT_LENGTH = 16;
const LAPSE_MS = 7 * 86_400_000;

export function createSpareStore(dir: string): RecordStore<Spare> {
  return new RecordStore({
    dir,
    formatVersion: 1,
    parse(value, id) {
      const spare = id.includes(CLAIMED) ? { ...(value as Spare), isReady: false, isClaimed: true } : (value as Spare);
      if (!isSite(spare.site) || idOf(spare) !== id || !spare.disk)
        throw new Error("a field is missing or of the wrong type.");
      return spare;
    },
  });
}

/** A scope's slot, for the trees that it has used. Its name starts with that of the slot that every scope draws on. */
export function slotOf({ scopeId, checkout, config, sandboxed, grantedEnv }: Job, { kind, folders }: Shape): string {
  const { setup, setupWhen, teardown, copy, worktreeInclude, dotenv, sign, submodules } = config;
  const preparation = config.preparesSpares && [
    scopeId,
    setup,
    setupWhen,
    teardown,
    copy,
    worktreeInclude,
    dotenv,
    sign,
    submodules,
    grantedEnv,
  ];
  const shape = [checkout.dir, kind, kind === "clone" && config.remote, folders, sandboxed, config.pool, preparation];
  return digestOf(shape, COMMON_SLOT_LENGTH) + digestOf(scopeId, 16);
}

/** Where trees go that no owner has had. */
export function commonSlotOf(slot: string): string {
  return slot.slice(0, COMMON_SLOT_LENGTH);
}

/** The record of a spare that is about to be made. */
export async function draftSpare(
  services: Services,
  fields: Pick<Spare, "site" | "slot" | "origin" | "disk">,
  { commit, treeKey }: Pick<Spare, "commit" | "treeKey">,
): Promise<Spare> {
  return { ...fields, commit, treeKey, isReady: false, bootId: await currentBootId(), usedAt: services.now() };
}

export function idOf({ slot, site, isClaimed }: Pick<Spare, "slot" | "site" | "isClaimed">): string {
  return `${slot}${isClaimed ? CLAIMED : "-"}${site.id}`;
}

export async function listSlot(services: Services, slot: string): Promise<Spare[]> {
  const ids = (await services.spares.ids()).filter(
    (id) => id.startsWith(`${slot}-`) || id.startsWith(`${commonSlotOf(slot)}-`),
  );
  const spares = await Promise.all(ids.map((id) => services.spares.read(id).catch(() => undefined)));
  return spares.filter((spare) => spare !== undefined);
}

export async function listUsable(services: Services, slot: string): Promise<Spare[]> {
  const spares = await listSlot(services, slot);
  const areUsable = await Promise.all(spares.map((spare) => isUsable(services, spare)));
  return spares.filter((_, index) => areUsable[index]);
}

export async function isUsable(services: Services, spare: Spare): Promise<boolean> {
  return spare.isReady && spare.bootId === (await currentBootId()) && services.now() - spare.usedAt < LAPSE_MS;
}

/** A parked spare names nothing outside scratch, so its record may go with the power. */
export function saveSpare(services: Services, spare: Spare): Promise<void> {
  return services.spares.write(idOf(spare), spare, { durable: !isParked(spare) && !spare.isReady });
}

export function spareLockOf(
  services: Services,
  { origin, slot, site }: Pick<Spare, "origin" | "slot" | "site">,
): string {
  return services.lockPath("spare", origin === "template" ? slot : site.id);
}

/** Locks a spare that nobody is at work on, and reads it again. */
export async function tryHoldSpare(services: Services, listed: Spare): Promise<HeldSpare | undefined> {
  const lock = await tryLock(spareLockOf(services, listed));
  const spare = lock && (await services.spares.read(idOf(listed)).catch(() => undefined));
  if (lock && spare) return { spare, lock };
  await lock?.release();
  return undefined;
}

/** A plain tree waits in scratch. A root stays where it is, and so does a tree whose setup has seen its path. */
export function isParked({ site, origin }: Pick<Spare, "site" | "origin">): boolean {
  return !site.onPool && origin !== "prepared";
}

export function treeOf(spare: Pick<Spare, "site" | "origin">): Tree {
  const { site, origin } = spare;
  return {
    site,
    dir: isParked(spare) ? parkedTreeOf(site) : site.dir,
    gitDir: origin === "prepared" ? workTreeOf(site).gitDir : undefined,
  };
}

export function stampOf({ site }: Pick<Spare, "site">): string {
  return join(site.scratch, "stamp");
}
