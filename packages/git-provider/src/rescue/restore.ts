import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type GitContext, initSubmodules, restoreSaved } from "@treelease/git";
import { messageOf, throwIfAborted } from "@treelease/resource-contract";
import { pathExists, randomId } from "@treelease/system";
import { acquire } from "../acquire/acquire.js";
import type { GitResource, Rescues } from "../api.js";
import { cleanupCall } from "../cleanup/examine.js";
import type { Lease } from "../ledger/lease.js";
import type { Services } from "../services.js";
import { workTreeOf } from "../site/site.js";
import { locationOf, type Rescue } from "./store.js";

const SUBMODULE_TIMEOUT_MS = 300_000;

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
    const call = cleanupCall(lease, request);
    await restoreSaved(workTreeOf(lease.site), saved, { ...locationOf(services, id, rescue), ...call });
    if (!sandboxed) {
      await fillSubmodules({ ...call, cwd: lease.site.dir }, lease).catch((error: unknown) => {
        throwIfAborted(request.signal);
        request.log?.(`A submodule that held no work could not be checked out: ${messageOf(error)}\n`);
      });
    }
    return { ...lease, firstStart: start, mergeTarget };
  };
  return acquire(
    services,
    {
      ...request,
      // A submodule's commit may be in the rescue alone. Nothing runs in, or is copied over, what the rescue holds.
      config: { checkout, submodules: false, worktreeInclude: false, sparse: [], warm: { spares: 0 } },
      mode: isClone ? "clone" : "fresh",
      params: { base: saved.head, fetch: "never", branch: isClone ? await freeBranch(services, id) : undefined },
    },
    { restore },
  );
}

/** Checks out the submodules of which the rescue has nothing. */
function fillSubmodules(git: GitContext, { site }: Lease): Promise<number> {
  return initSubmodules(git, {
    sources: [site.commonDir],
    ownObjects: site.kind === "clone",
    timeoutMs: SUBMODULE_TIMEOUT_MS,
    async isWanted({ name, path }) {
      const isEmpty = (await readdir(join(site.dir, path)).catch(() => undefined))?.length === 0;
      return isEmpty && !(await pathExists(join(workTreeOf(site).gitDir, "modules", name)));
    },
  });
}

/** An earlier restore may still have the branch, and must not be taken over. */
async function freeBranch({ ledger }: Services, id: string): Promise<string> {
  const name = `rescued/${id}`;
  const isTaken = [...(await ledger.list({ cached: true })).records.values()].some(({ branch }) => branch === name);
  return isTaken ? `${name}-${randomId(6)}` : name;
}
