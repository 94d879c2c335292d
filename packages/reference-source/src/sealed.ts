import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { withLock } from "@treelease/system";
import { parseAuthority } from "./access/authority.js";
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
    const located = (await findAtCommit(context, request)) ?? (await locate(context, request));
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

/** A cached branch or tag that stands at the wanted commit. */
async function findAtCommit(context: Context, request: SourceRequest): Promise<Located | undefined> {
  const commit = parseRevision(request.rev);
  if (!isObjectId(commit) || isPackageSpec(request.url)) return undefined;
  const { url } = parseRepositoryUrl(request.url);
  const asker = { ...request, authority: parseAuthority(request.authority) };
  for (const record of await context.catalog.list()) {
    if (record.url !== url || record.commit !== commit) continue;
    // Whatever keeps this one from serving, the request for the commit itself reports.
    const cached = await obtainCached(context, asker, record).catch(() => throwIfAborted(request.signal));
    if (cached && cached.record.commit === commit) return cached;
    if (cached) await cached.release();
  }
  return undefined;
}
