import {
  checkOwner,
  type LeaseFate,
  messageOf,
  type ReconcileRequest,
  type ReconcileResult,
  type ResourceOwner,
  throwIfAborted,
} from "@treelease/resource-contract";
import { type DamagedRecord, mapConcurrently, pathExists, untilAborted } from "@treelease/system";
import { MODES } from "../config/modes.js";
import { fateOf } from "../ledger/info.js";
import { type Lease, refPrefixOf, revived } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { tidySpares } from "../spares/discard.js";
import { decideRelease } from "./decide.js";
import { correctRecord } from "./handed-out.js";
import { releaseLease } from "./release.js";
import { answersTo, askJudge } from "./verdict.js";

const RELEASES_AT_ONCE = 4;

/** Judges without locks, and acts, under a lock and on a second look, only where something is due. */
export async function reconcile(services: Services, request: ReconcileRequest): Promise<ReconcileResult> {
  const { owner, signal } = request;
  const { leases, damaged } = owner ? await readOwners(services, checkOwner(owner)) : await readAll(services);
  const judged = leases.filter((lease) => answersTo(lease, request));
  const now = services.now();
  const isDue = await untilAborted(
    mapConcurrently(judged, 16, async (lease) => {
      if (request.background && now < (lease.nextTryAt ?? 0)) return false;
      return decideRelease(lease, await askJudge(request, lease), now).action !== "none";
    }),
    signal,
  );
  const acted = await mapConcurrently(
    judged.filter((_, index) => isDue[index]),
    RELEASES_AT_ONCE,
    (lease) => settle(services, lease, request),
  );
  if (!owner) await tidySpares(services, request.hostEnv).catch(() => {});
  const resting = judged
    .filter((lease, index) => !isDue[index] && (owner || lease.reason !== undefined))
    .map((lease) => fateOf(lease));
  return {
    leases: [
      ...acted.filter((fate) => fate !== undefined).filter(({ fate }) => owner || fate !== "live"),
      ...resting,
      ...damaged,
    ],
  };
}

async function settle(services: Services, listed: Lease, request: ReconcileRequest): Promise<LeaseFate | undefined> {
  const { ledger } = services;
  const act = (held: HeldLease): Promise<LeaseFate> => apply(services, held, listed, request);
  try {
    throwIfAborted(request.signal);
    // A caller who asks about one owner waits for whoever is at work on the lease; a pass moves on.
    return await (request.owner && listed.handedOut
      ? ledger.withLock(listed.ref, { signal: request.signal }, act)
      : ledger.ifFree(listed.ref, act));
  } catch (error) {
    throwIfAborted(request.signal);
    return fateOf(listed, { fate: "cleanup_failed", reason: "error", detail: messageOf(error) });
  }
}

async function apply(
  services: Services,
  held: HeldLease,
  listed: Lease,
  request: ReconcileRequest,
): Promise<LeaseFate> {
  if (!held.current) {
    // A shared checkout stays, and so does a workspace that was taken over.
    const fate = (await pathExists(listed.site.dir)) ? "released" : "removed";
    return fateOf(listed, { fate, reason: "by_another" });
  }
  if (!answersTo(held.lease, request)) return fateOf(held.lease);
  await correctRecord(services, held);
  const decision = decideRelease(
    held.lease,
    await untilAborted(askJudge(request, held.lease), request.signal),
    services.now(),
  );
  if (decision.action === "release") return releaseLease(services, held, decision.reason, request);
  if (decision.action === "revive") await held.save(revived(held.lease));
  if (decision.action === "retain")
    await held.update({ state: "retained", retainUntil: decision.until, reason: decision.reason });
  return fateOf(held.lease);
}

interface Reading {
  leases: Lease[];
  damaged: LeaseFate[];
}

async function readAll({ ledger }: Services): Promise<Reading> {
  const { records, damaged } = await ledger.list({ cached: true });
  return { leases: [...records.values()], damaged: damaged.map(({ id, error }) => damagedFate(id, error)) };
}

async function readOwners({ ledger }: Services, owner: ResourceOwner): Promise<Reading> {
  const prefixes = MODES.map((mode) => refPrefixOf(owner, mode));
  const reading: Reading = { leases: [], damaged: [] };
  for (const ref of (await ledger.store.ids()).filter((id) => prefixes.some((prefix) => id.startsWith(prefix)))) {
    await ledger.store.read(ref).then(
      (lease) => lease && reading.leases.push(lease),
      (error: DamagedRecord["error"]) => reading.damaged.push(damagedFate(ref, error)),
    );
  }
  return reading;
}

function damagedFate(ref: string, { reason = "record_damaged", message }: DamagedRecord["error"]): LeaseFate {
  return { ref, fate: "damaged", reason, detail: message };
}
