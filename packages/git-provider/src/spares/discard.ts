import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Env, LEASE_ENV, messageOf } from "@treelease/resource-contract";
import { removeTree, stopStrays, tryLock, unlessMissing } from "@treelease/system";
import { runTeardown } from "../cleanup/teardown.js";
import type { Services } from "../services.js";
import { spareBytesOnDisk } from "../site/room.js";
import { eraseSite, findRoots, isSiteMounted } from "../site/site.js";
import { type HeldSpare, idOf, isUsable, type Spare, saveSpare, tryHoldSpare } from "./store.js";
import { endSpentWatches, endWatch } from "./witness.js";

/** How many scopes and kinds of one repository keep spares at a time. */
const MAX_SLOTS = 8;

/** Deletes a spare and lets go of it. On a failure it stays as debris, for a later pass. */
export async function discardSpare(services: Services, { spare, lock }: HeldSpare, hostEnv: Env = {}): Promise<void> {
  const { site, policy } = spare;
  endWatch(services, site.id);
  try {
    if (!(await isSiteMounted(services, site))) return;
    // On a full disk the write may fail, and the tree must go all the same.
    if (spare.isReady)
      await saveSpare(services, { ...spare, isReady: false }).catch(() => services.spares.remove(idOf(spare)));
    if (policy)
      await runTeardown(site, policy, { [LEASE_ENV.marker]: site.id, [LEASE_ENV.dir]: site.dir }, { hostEnv });
    await stopStrays({ marker: site.id });
    await eraseSite(services, site);
    await services.spares.remove(idOf(spare), { durable: false });
  } catch (error) {
    services.emit({ type: "spare_failed", checkout: site.checkout, message: messageOf(error) });
  } finally {
    await lock.release();
  }
}

/** Deletes the spares that `isUnwanted` picks, but for those that someone is at work on. */
export async function discardSpares(
  services: Services,
  isUnwanted: (spare: Spare) => boolean | Promise<boolean>,
  hostEnv?: Env,
): Promise<void> {
  for (const listed of (await services.spares.list({ cached: true })).records.values()) {
    const held = (await isUnwanted(listed)) ? await tryHoldSpare(services, listed) : undefined;
    if (held) await ((await isUnwanted(held.spare)) ? discardSpare(services, held, hostEnv) : held.lock.release());
  }
}

/** Deletes debris, and the spares that have lapsed, are too many, or stand on a disk that is past its limit. */
export async function tidySpares(services: Services, hostEnv: Env | undefined): Promise<void> {
  const { records, damaged } = await services.spares.list({ cached: true });
  const surplus = findSurplus([...records.values()]);
  const isUnwanted = async (spare: Spare): Promise<boolean> =>
    surplus.has(spare.site.id) ||
    !(await isUsable(services, spare)) ||
    (!spare.site.onPool && (await spareBytesOnDisk(services, spare.disk)) < 0);
  await discardSpares(services, isUnwanted, hostEnv);
  for (const { path, error } of damaged) if (error.reason === "record_damaged") await rm(path, { force: true });
  await clearOwnerlessScratch(services);
  endSpentWatches(services);
}

/** Each scope keeps its own spares, so many scopes would fill the disk with them. The longest unused go. */
function findSurplus(spares: Spare[]): Set<string> {
  const surplus = new Set<string>();
  const slotsByCheckout = new Map<string, Set<string>>();
  for (const { site, slot } of spares
    .filter(({ origin }) => origin !== "template")
    .sort((a, b) => b.usedAt - a.usedAt)) {
    const slots = slotsByCheckout.getOrInsert(site.commonDir, new Set());
    if (slots.has(slot) || slots.size < MAX_SLOTS) slots.add(slot);
    else surplus.add(site.id);
  }
  return surplus;
}

// A record is always written before its scratch folder is made, and a site passes from spare to lease. So the folders are
// listed first, then the spares, then the leases.
async function clearOwnerlessScratch(services: Services): Promise<void> {
  const { scratch } = await findRoots(services);
  const names = (await unlessMissing(readdir(scratch))) ?? [];
  const spareIds = await services.spares.ids();
  const unclaimed = names.filter((name) => !spareIds.some((id) => id.endsWith(name)));
  if (unclaimed.length === 0) return;
  const { records, damaged } = await services.ledger.list({ cached: true });
  if (damaged.some(({ error }) => error.reason === "record_newer")) return;
  const leased = new Set([...records.values()].map(({ site }) => site.id));
  for (const name of unclaimed.filter((id) => !leased.has(id))) {
    const lock = await tryLock(services.lockPath("spare", name));
    if (lock) await removeTree(join(scratch, name), { within: scratch }).finally(lock.release);
  }
}
