import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { withLock } from "@treelease/system";
import { parseAuthority } from "./access/authority.js";
import { hasReason } from "./access/contact.js";
import { isObjectId, parseRevision } from "./access/revision.js";
import { parseRepositoryUrl } from "./access/url.js";
import { obtainCached } from "./acquisition/obtain.js";
import type { SealedSource, SourceRequest } from "./api.js";
import { refOf } from "./catalog/key.js";
import type { Context } from "./context.js";
import { describe, isPackageSpec, type Located, locate } from "./get.js";
import { currentIn, publishedCommit } from "./storage/layout.js";
import { prepareSnapshot } from "./storage/prepare.js";

const MAX_ROUNDS = 16;

export async function withRoot<T>(
  context: Context,
  request: SourceRequest,
  use: (root: SealedSource) => Promise<T>,
): Promise<T> {
  const { signal, authority } = request;
  // It goes round again only when a refresh has come between finding the root and locking it.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const located = await locateRoot(context, request);
    const { id, folder, commit } = located.record;
    try {
      const options = { shared: true, signal, what: "this source's publication" };
      const done = await withLock(context.locks.root(id), options, async () => {
        if ((await publishedCommit(folder)) !== commit) return undefined;
        await context.leases.noteUse(id, authority);
        const result = await use({
          ...describe(located),
          source: refOf(located.record),
          rootPath: currentIn(folder),
          prepare: prepareSnapshot,
          pin: (holderId) => context.leases.pin(id, holderId),
        });
        return { result };
      });
      if (done) return done.result;
    } finally {
      await located.release();
    }
  }
  throw new TreeleaseError("resource_unavailable", "The source changed each time that its root was about to be used.", {
    hint: "Ask for a commit in place of the branch.",
  });
}

async function locateRoot(context: Context, request: SourceRequest): Promise<Located> {
  const rev = parseRevision(request.rev);
  if (isPackageSpec(request.url)) return locate(context, request);
  if (isObjectId(rev)) return (await findAtCommit(context, request, rev)) ?? locate(context, request);
  return locate(context, request).catch(async (error: unknown) => {
    // No server resolves a short id, but the one that a result has just shown is in the cache. As in git, a ref goes first.
    const isShortId = hasReason(error, "no_such_revision") && /^[0-9a-f]{12,}$/.test(rev);
    return (isShortId && (await findAtCommit(context, request, rev))) || Promise.reject(error);
  });
}

/** A cached source whose commit starts so. */
async function findAtCommit(context: Context, request: SourceRequest, start: string): Promise<Located | undefined> {
  const { url } = parseRepositoryUrl(request.url);
  const asker = { ...request, authority: parseAuthority(request.authority) };
  const records = (await context.catalog.list()).filter((at) => at.url === url && at.commit.startsWith(start));
  if (new Set(records.map(({ commit }) => commit)).size > 1) return undefined;
  for (const record of records) {
    // Whatever keeps this one from serving, the request for the commit itself reports.
    const cached = await obtainCached(context, asker, record).catch(() => throwIfAborted(request.signal));
    if (cached && cached.record.commit === record.commit) return cached;
    if (cached) await cached.release();
  }
  return undefined;
}
