import { restoreSaved } from "@treelease/git";
import { randomId } from "@treelease/system";
import { acquire } from "../acquire/acquire.js";
import type { GitResource, Rescues } from "../api.js";
import { cleanupCall } from "../cleanup/examine.js";
import type { Lease } from "../ledger/lease.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { locationOf, type Rescue } from "./store.js";

/** The rescue is laid over the new workspace before that is handed out, so a failure or a crash leaves no half of it. */
export async function restoreRescue(
  services: Services,
  id: string,
  rescue: Rescue,
  request: Parameters<Rescues["restore"]>[1],
): Promise<GitResource> {
  const { saved, checkout, sandboxed, start, mergeTarget } = rescue;
  const isClone = saved.kind === "clone";
  const restore = async (lease: Lease): Promise<Lease> => {
    const options = { ...locationOf(services, id, rescue), ...cleanupCall(lease, request) };
    await restoreSaved(workTreeOf(lease.site), saved, options);
    return { ...lease, firstStart: start, mergeTarget };
  };
  return acquire(
    services,
    {
      ...request,
      // Submodules come back from the rescue, and nothing runs in, or is copied over, what it holds.
      config: { checkout, submodules: !sandboxed, worktreeInclude: false, sparse: [], warm: { spares: 0 } },
      mode: isClone ? "clone" : "fresh",
      params: { base: saved.head, fetch: "never", branch: isClone ? await freeBranch(services, id) : undefined },
    },
    { restore },
  );
}

/** An earlier restore may still have the branch, and must not be taken over. */
async function freeBranch({ ledger }: Services, id: string): Promise<string> {
  const name = `rescued/${id}`;
  const isTaken = [...(await ledger.list({ cached: true })).records.values()].some(({ branch }) => branch === name);
  return isTaken ? `${name}-${randomId(6)}` : name;
}
