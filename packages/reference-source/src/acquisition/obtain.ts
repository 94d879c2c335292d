import { throwIfAborted } from "@treelease/resource-contract";
import { notAuthorized } from "../access/authority.js";
import { assertPermitted } from "../access/authorize.js";
import { assertGranted, hasReason } from "../access/contact.js";
import type { RepositoryUrl } from "../access/url.js";
import { isWithin, type Validation } from "../access/validations.js";
import type { Authority } from "../api.js";
import { type SourceKey, sourceKey } from "../catalog/key.js";
import type { Release } from "../catalog/leases.js";
import type { SourceRecord } from "../catalog/sources.js";
import type { Context } from "../context.js";
import { publishedCommit } from "../storage/layout.js";
import type { Waiter } from "./operations.js";
import type { Outcome } from "./update.js";

export interface Asker extends Waiter {
  authority: Authority;
}

/** A source that its asker may read now, under a lease of this process. */
export interface Obtained extends Outcome {
  release: Release;
}

/** What is known of a source without a lock. */
interface Glance {
  key: SourceKey;
  record: SourceRecord | undefined;
  /** Only if it is current. */
  validation: Validation | undefined;
}

/** Finds the domain in which a revision can be read. It is the public one unless anonymous access fails. */
export async function obtain(
  context: Context,
  asker: Asker,
  repository: RepositoryUrl,
  rev: string,
): Promise<Obtained> {
  const credentials = await admit(context, asker, repository.url);
  const owners = credentials.length > 0 ? [undefined, asker.authority] : [undefined];
  const [shared, own] = (await Promise.all(
    owners.map((owner) => glanceAt(context, sourceKey(repository, rev, owner), credentials)),
  )) as [Glance, Glance?];
  // While the private copy's check stands, the repository is not tried anonymously again.
  if (own?.validation && own.record) return obtainFrom(context, asker, own, { mayRefresh: true });
  try {
    return await obtainFrom(context, asker, shared, { mayRefresh: true });
  } catch (error) {
    if (!own || !hasReason(error, "not_authorized", "no_such_revision", "remote_unavailable")) throw error;
    return obtainFrom(context, asker, own, { mayRefresh: true });
  }
}

/** Leases a cached source as it stands. It may validate, but never fetches. */
export async function obtainCached(context: Context, asker: Asker, record: SourceRecord): Promise<Obtained> {
  const credentials = await admit(context, asker, record.url);
  // The key is made again for this asker, so another principal's record leads nowhere.
  const key = sourceKey(record, record.rev, record.owner && asker.authority);
  if (key.id !== record.id || (key.owner && credentials.length === 0)) throw notAuthorized(record.url);
  return obtainFrom(context, asker, await glanceAt(context, key, credentials), { mayRefresh: false });
}

async function admit(context: Context, { authority, signal }: Asker, url: string): Promise<string[]> {
  context.operations.assertOpen();
  throwIfAborted(signal);
  await assertPermitted(context, authority, url);
  return context.grants.credentialsFor(authority, url);
}

async function glanceAt({ catalog, validations }: Context, key: SourceKey, credentials: string[]): Promise<Glance> {
  const [record, validation] = await Promise.all([catalog.read(key.id), validations.read(key, credentials)]);
  return { key, record, validation: validations.isCurrent(validation) ? validation : undefined };
}

async function obtainFrom(
  context: Context,
  asker: Asker,
  { key, record, validation }: Glance,
  { mayRefresh }: { mayRefresh: boolean },
): Promise<Obtained> {
  const release = await context.leases.hold(key.id);
  try {
    if (record && validation) {
      const isRested = !mayRefresh || isWithin(context.settings, record.refreshedAtMs, "refreshCooldownSeconds");
      // Under the lease, this also shows that it was not evicted since the glance and that the pool is mounted.
      if (isRested && (await publishedCommit(record.folder)) === record.commit) return { record, validation, release };
    }
    const outcome = await context.operations.join(`${key.id} ${mayRefresh}`, asker, async (running) => {
      const { updateSource } = await import("./update.js");
      return updateSource(context, { ...running, key, mayRefresh, seenAttempt: record?.attempt });
    });
    // The wait may have been long, and each waiter answers for its own authority.
    await assertPermitted(context, asker.authority, key.url);
    await assertGranted(context, key, outcome.validation.credential);
    context.operations.assertOpen();
    return { ...outcome, release };
  } catch (error) {
    await release();
    throw error;
  }
}
