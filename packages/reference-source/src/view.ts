import { abortedError } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import { parseAuthority } from "./access/authority.js";
import { obtainCached } from "./acquisition/obtain.js";
import type { ReferenceSource, SourceView } from "./api.js";
import type { Context } from "./context.js";
import { withRelease } from "./get.js";

/** Each source is a mount of its own, so that a view holds nothing that was not checked for this authority. */
export async function openView(context: Context, request: Parameters<ReferenceSource["view"]>[0]): Promise<SourceView> {
  context.operations.assertOpen();
  const { signal } = request;
  const authority = parseAuthority(request.authority);
  const found = await mapConcurrently(await context.catalog.list(), 8, async (record) => {
    try {
      if (!(await context.leases.wasAskedBy(record.id, authority))) return [];
      return [await obtainCached(context, { authority, signal }, record)];
    } catch {
      // What is refused, or cannot be checked, is left out.
      return [];
    }
  });
  const sources = found.flat();
  const release = async (): Promise<void> => void (await Promise.all(sources.map((source) => source.release())));
  if (signal?.aborted) throw await release().then(() => abortedError(signal));
  return withRelease({ mounts: sources.map(({ record }) => record.folder) }, release);
}
