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

/** The records that a reader may be told of. The grant is checked once for each source. */
export async function visibleTo(
  { reference }: Context,
  reader: Authority | "operator",
  records: readonly WorktreeRecord[],
): Promise<WorktreeRecord[]> {
  if (reader === "operator") return records.filter(({ phase }) => phase === "ready");
  const authority = checkAuthority(reader);
  const own = records.filter((record) => isOwner(authority, record));
  const sources = new Map(own.map(({ source }) => [source.id, source]));
  await mapConcurrently([...sources.values()], 16, (source) =>
    reference.authorize({ authority, source, offline: true }).catch((error: unknown) => {
      if (!isTreeleaseError(error) || error.reason !== "not_authorized") throw error;
      sources.delete(source.id);
    }),
  );
  return own.filter(({ source }) => sources.has(source.id));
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
