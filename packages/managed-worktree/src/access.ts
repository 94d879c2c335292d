import type { Authority } from "@treelease/reference-source";
import { isTreeleaseError, TreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { WorktreeRequest } from "./api.js";
import type { Context } from "./context.js";
import { isWorktreeId } from "./layout.js";
import type { Held } from "./ledger.js";
import type { WorktreeRecord } from "./record.js";

/**
 * Runs `use` under a worktree's lock, for its owner, if they may still read its source.
 * `offline` is for what hands out no content: it checks the grant, and works through an outage of the remote.
 */
export async function withAccess<T>(
  { ledger, reference }: Context,
  { id, signal, offline, ...request }: WorktreeRequest & { offline?: boolean },
  use: (held: Held, record: WorktreeRecord) => Promise<T>,
): Promise<T> {
  const authority = checkAuthority(request.authority);
  // Before the lock too, so that a stranger can neither hold it nor learn from waiting for it.
  if (!isWorktreeId(id) || !isOwner(authority, await ledger.read(id))) throw noSuchWorktree(id);
  return ledger.withLock(id, signal, async (held) => {
    const record = await held.read();
    if (!isOwner(authority, record)) throw noSuchWorktree(id);
    await reference.authorize({ authority, source: record.source, offline, signal });
    return use(held, record);
  });
}

/** The records that a reader may be told of. */
export async function visibleTo(
  context: Context,
  reader: Authority | "operator",
  records: readonly WorktreeRecord[],
): Promise<WorktreeRecord[]> {
  if (reader === "operator") return records.filter(({ phase }) => phase === "ready");
  const authority = checkAuthority(reader);
  const own = records.filter((record) => isOwner(authority, record));
  const revoked = await revokedAmong(context, own);
  return own.filter((record) => !revoked.has(record));
}

/** Those whose owner may no longer read their source. The grant is checked once for each owner and source. */
export async function revokedAmong(
  { reference }: Context,
  records: readonly WorktreeRecord[],
): Promise<Set<WorktreeRecord>> {
  const keyOf = ({ authority, source }: WorktreeRecord): string => JSON.stringify([authority, source.id]);
  const refused = new Map(records.map((record) => [keyOf(record), record]));
  await mapConcurrently([...refused], 16, async ([key, { authority, source }]) => {
    try {
      await reference.authorize({ authority, source, offline: true });
      refused.delete(key);
    } catch (error) {
      if (!isTreeleaseError(error) || error.reason !== "not_authorized") throw error;
    }
  });
  return new Set(refused.size === 0 ? [] : records.filter((record) => refused.has(keyOf(record))));
}

export function checkAuthority(authority: Authority | undefined): Authority {
  const { tenant, principal } = authority ?? {};
  if (typeof tenant === "string" && tenant && typeof principal === "string" && principal) return { tenant, principal };
  throw new TreeleaseError("resource_invalid", "The request does not say whom it acts for.", {
    hint: "Pass authority: { tenant, principal }.",
  });
}

/** The same for an id that is gone, another's, or made up. */
export function noSuchWorktree(id: unknown): TreeleaseError {
  return new TreeleaseError("resource_not_found", `You have no worktree ${JSON.stringify(String(id).slice(0, 80))}.`, {
    hint: "Check the id. One that was released or has expired may have been removed: create another.",
  });
}

function isOwner({ tenant, principal }: Authority, record: WorktreeRecord | undefined): record is WorktreeRecord {
  return record?.phase === "ready" && record.authority.tenant === tenant && record.authority.principal === principal;
}
