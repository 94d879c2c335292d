import { throwIfAborted, toTreeleaseError } from "@treelease/resource-contract";
import { acquireLock, type HeldLock, randomId, tryLock } from "@treelease/system";
import { notAuthorized } from "../access/authority.js";
import { type Contact, contactRemote, credentialsOf, hasReason } from "../access/contact.js";
import { isObjectId } from "../access/revision.js";
import { isWithin, type Validation } from "../access/validations.js";
import type { SourceKey } from "../catalog/key.js";
import type { SourceRecord } from "../catalog/sources.js";
import type { Context } from "../context.js";
import { noSuchRevision, type Tip } from "../remote/remote.js";
import { layoutOf, type Manifest, manifestIn, publishedCommit } from "../storage/layout.js";
import { tidySource } from "../storage/reconcile.js";
import type { Site } from "../storage/recovery.js";
import { updateMirrors } from "../views/mirrors.js";
import { acquire } from "./acquire.js";
import type { Running } from "./operations.js";
import { takeSlot } from "./slots.js";

export interface UpdateRequest extends Running {
  key: SourceKey;
  /** The last refresh that had ended when the request was made. */
  seenAttempt: string | undefined;
  /** False only validates what is cached. */
  mayRefresh: boolean;
}

export interface Outcome {
  record: SourceRecord;
  /** The check that lets it be read. */
  validation: Validation;
  refreshError?: SourceRecord["error"];
}

interface Update extends UpdateRequest {
  site: Site;
  deadlineMs: number;
  /** The check that this operation made, once it has passed. */
  validation?: Validation;
}

/** Validates or refreshes a source, whichever its clocks call for, as the one process that does so. */
export async function updateSource(context: Context, request: UpdateRequest): Promise<Outcome> {
  const { key, signal } = request;
  const pool = await context.settings.pool();
  const site = { id: key.id, pool, ...(await layoutOf(pool, key.id)) };
  const update: Update = { ...request, site, deadlineMs: performance.now() + context.settings.waitSeconds * 1000 };
  let writer: HeldLock | undefined;
  try {
    writer = await takeWriterLock(context, update);
    return await updateLocked(context, update);
  } catch (error) {
    throwIfAborted(signal);
    if (hasReason(error, "no_such_revision")) await context.validations.remove(key);
    const stale = await fallBack(context, update, error);
    if (writer) await context.catalog.write({ ...stale.record, attempt: randomId(), error: stale.refreshError });
    return stale;
  } finally {
    await writer?.release();
    if (writer) context.operations.addChore(tidySource(context, site));
  }
}

async function takeWriterLock({ locks, settings }: Context, { key, signal, report }: Update): Promise<HeldLock> {
  const free = await tryLock(locks.writer(key.id));
  if (free) return free;
  report({ phase: "waiting" });
  const what = "another request's work on this source";
  return acquireLock(locks.writer(key.id), { timeoutMs: settings.waitSeconds * 1000, signal, what });
}

async function updateLocked(context: Context, update: Update): Promise<Outcome> {
  const { key, site, signal } = update;
  const record = await readPublished(context, update);
  const validation = await context.validations.read(key, await credentialsOf(context, key));
  const isRested = record && isWithin(context.settings, record.refreshedAtMs, "refreshCooldownSeconds");
  if (record && isRested && context.validations.isCurrent(validation)) return { record, validation };
  // Another process refreshed it while this one waited. That was the operation to join, whatever came of it.
  if (record?.attempt && record.attempt !== update.seenAttempt && validation) {
    const isJustChecked = !record.error && context.settings.validationSeconds === 0;
    const refreshError = record.error;
    if (isJustChecked || context.validations.isCurrent(validation)) return { record, validation, refreshError };
  }

  if (isRested || !update.mayRefresh) {
    if (!record) throw notAuthorized(key.url);
    return contactRemote(context, { key, signal }, async (contact) => {
      await check(context, update, contact, record);
      return { record, validation: contact.validated() };
    });
  }
  const slot = await takeSlot(context, update, update.deadlineMs);
  return contactRemote(context, { key, signal }, async (contact) => {
    const tip = await check(context, update, contact, record);
    const refreshed = { refreshedAtMs: context.settings.now(), attempt: randomId(), error: undefined };
    if (tip.commit === record?.commit) {
      return { record: await context.catalog.write({ ...record, ...refreshed }), validation: contact.validated() };
    }
    async function recordIt(manifest: Manifest): Promise<Outcome> {
      // The pack has come under this domain's authority, which is the proof for this very revision.
      const validation = contact.validated();
      await context.validations.write(key, validation);
      return { record: await writeRecord(context, update, manifest, refreshed.attempt), validation };
    }
    const outcome = await acquire(context, { ...update, site, contact, tip, record: recordIt });
    if (record) await updateMirrors(context, site.pool, key.id);
    return outcome;
  }).finally(() => slot.release());
}

/** Asks the remote where the revision stands. For what is cached already, its answer is a validation. */
async function check(
  context: Context,
  update: Update,
  contact: Contact,
  cached: SourceRecord | undefined,
): Promise<Tip> {
  const { key } = update;
  update.report({ phase: "validating" });
  const tip = await contact.remote.resolve(key.rev);
  if (!tip) throw noSuchRevision(key.url, key.rev);
  if (!cached) return tip;
  // No listing says whether a commit can still be had: one asked for by id, or one that no refresh will replace.
  const isLeftBehind = !update.mayRefresh && tip.commit !== cached.commit;
  if (isObjectId(key.rev) || isLeftBehind) await contact.remote.confirm(cached.commit);
  update.validation = contact.validated();
  await context.validations.write(key, update.validation);
  return tip;
}

/** The previous revision, if authority for it still stands. A refusal has removed its validation. Else it throws. */
async function fallBack(context: Context, { key, site, validation: own }: Update, error: unknown): Promise<Outcome> {
  const record = await context.catalog.read(key.id);
  const validation = await context.validations.read(key, await credentialsOf(context, key));
  // With no lifetime at all, a check still stands for the request that made it.
  const isJustChecked = own !== undefined && context.settings.validationSeconds === 0;
  if (!record || !validation || !(isJustChecked || context.validations.isCurrent(validation))) throw error;
  if (hasReason(error, "not_authorized") || record.commit !== (await publishedCommit(site.folder))) throw error;
  const { code, message, hint } = toTreeleaseError(error);
  return { record, validation, refreshError: { code, message, hint } };
}

/** The published root has the last word: a crash can come between the exchange and the record. */
async function readPublished(context: Context, update: Update): Promise<SourceRecord | undefined> {
  const { key, site } = update;
  const [record, manifest] = await Promise.all([context.catalog.read(key.id), manifestIn(site.current).read()]);
  if (!manifest) return undefined;
  if (record?.commit === manifest.commit && record.folder === site.folder) return record;
  return writeRecord(context, update, manifest, "");
}

async function writeRecord(
  context: Context,
  update: Update,
  manifest: Manifest,
  attempt: string,
): Promise<SourceRecord> {
  const { pool, folder, current } = update.site;
  const bytes = (await pool.inspect(current))?.chargedBytes ?? 0;
  const { commit, fetchedAtMs: refreshedAtMs } = manifest;
  return context.catalog.write({ ...update.key, folder, commit, bytes, refreshedAtMs, attempt });
}
