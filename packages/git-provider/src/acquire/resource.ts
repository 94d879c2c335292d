import { type Env, mergeEnv } from "@treelease/resource-contract";
import type { GitResource } from "../api.js";
import { leaseEnv } from "../furnish/env.js";
import type { Lease } from "../ledger/lease.js";
import { sandboxNeedsOf } from "../site/clone.js";

export function toResource(lease: Lease, configuredEnv: Env): GitResource {
  const { ref, site, summary } = lease;
  const sandbox = site.kind === "clone" ? { sandbox: sandboxNeedsOf(site) } : {};
  // As it would be read back: the same from `acquire` and `lookup`, in process and out.
  const data: GitResource["data"] = JSON.parse(JSON.stringify(lease.data));
  return { kind: "git", ref, dir: site.dir, env: mergeEnv(configuredEnv, leaseEnv(lease)), data, summary, ...sandbox };
}
