import { checkOwner, type ResourceLookup, TreeleaseError } from "@treelease/resource-contract";
import { isRecordId, pathExists } from "@treelease/system";
import type { GitResource } from "../api.js";
import { resolveConfig } from "../config/resolve.js";
import { readConfiguredEnv } from "../furnish/env.js";
import { noSuchLease } from "../ledger/info.js";
import { refPrefixOf } from "../ledger/lease.js";
import type { Services } from "../services.js";
import { toResource } from "./resource.js";
import { assertSameTerms } from "./reuse.js";

/** Reads one record and the `.env`. It takes no lock and starts no process. */
export async function lookup(services: Services, request: ResourceLookup): Promise<GitResource> {
  const { ref } = request;
  const owner = checkOwner(request.owner);
  const lease = isRecordId(ref) ? await services.ledger.store.read(ref) : undefined;
  // Another owner's lease answers exactly as one that does not exist.
  if (!lease?.handedOut || !ref.startsWith(refPrefixOf(owner, lease.mode))) throw noSuchLease(ref);
  assertSameTerms(lease, { sandboxed: request.sandboxed === true, judge: request.judge });
  if (!(await pathExists(lease.site.dir))) {
    throw new TreeleaseError("resource_not_found", `The workspace of ${ref} is missing from ${lease.site.dir}.`, {
      hint: "If its disk is away, mount it. Otherwise acquire again.",
    });
  }
  const config = await resolveConfig(request.config, services.configDir);
  return toResource(lease, await readConfiguredEnv(lease.site.checkout, config));
}
