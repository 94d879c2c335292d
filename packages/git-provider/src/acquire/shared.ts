import { countDivergence, fastForward, hasUncommittedChanges, readSymbolicRef } from "@treelease/git";
import { isTreeleaseError } from "@treelease/resource-contract";
import { allFinished, withLock } from "@treelease/system";
import type { GitData } from "../api.js";
import { type Base, resolveBase } from "../checkout/base.js";
import { readFacts } from "../checkout/facts.js";
import { readCommits } from "../checkout/remote.js";
import { askJudge } from "../cleanup/verdict.js";
import { claimPorts } from "../furnish/ports.js";
import { type Lease, revived } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import { planSite } from "../site/site.js";
import { draftLease, type LeaseRequest } from "./request.js";

type Position = Pick<GitData, "updated" | "behind" | "stale" | "branch" | "commit">;

/** Leases the checkout itself. The one change that it may make is a fast-forward of the base branch, when nobody else is in it. */
export async function shareCheckout(request: LeaseRequest, held: HeldLease): Promise<Lease> {
  const { services, checkout, config, signal, log } = request;
  if (held.current) return held.save(revived(held.lease));
  const [site, base] = await allFinished([
    planSite(services, checkout, { kind: "checkout", onPool: false }),
    findBase(request),
  ]);
  const data: GitData = {
    mode: "shared",
    checkout: checkout.dir,
    base: base?.label,
    method: "shared",
    reused: false,
    fetched: base?.fetched ?? false,
  };
  const draft = await held.save(draftLease(request, { site, data, summary: "main checkout" }));

  // The lease turns active inside this lock, so the next to take it sees that the checkout is in use.
  const options = { signal, timeoutMs: config.lockTimeoutMs, what: `the checkout ${checkout.dir}` };
  return withLock(services.lockPath("shared", checkout.dir), options, async () => {
    const [position, ports] = await allFinished([catchUp(request, base), claimPorts(request, site.id)]);
    const dirty = await hasUncommittedChanges(request.git);
    const summary = summarize(base, position);
    log(`${summary}\n`);
    return held.save({
      ...draft,
      state: "active",
      handedOut: true,
      branch: position.branch,
      summary,
      data: { ...data, ...position, dirty, ports },
    });
  });
}

/** A checkout with no base, or no commit, can still be shared. */
async function findBase(request: LeaseRequest): Promise<Base | undefined> {
  try {
    return await resolveBase(request, await readFacts(request), { fetch: request.params.fetch ?? "try" });
  } catch (error) {
    if (isTreeleaseError(error) && error.reason === "no_base") return undefined;
    throw error;
  }
}

async function catchUp(request: LeaseRequest, base: Base | undefined): Promise<Position> {
  const [headRef, commits] = await allFinished([readSymbolicRef(request.git, "HEAD"), readCommits(request, ["HEAD"])]);
  const [branch, commit] = [headRef?.replace("refs/heads/", ""), commits.get("HEAD")];
  const still = (behind: number, stale: string | undefined): Position => ({
    updated: 0,
    behind,
    stale,
    branch,
    commit,
  });
  if (base?.branch === undefined || commit === undefined) return still(0, "there is no base branch to compare with");
  const { ahead, behind } =
    commit === base.commit ? { ahead: 0, behind: 0 } : await countDivergence(request.git, commit, base.commit);
  if (base.stale !== undefined && request.params.fetch !== "never") return still(behind, base.stale);
  if (branch !== base.branch) return still(behind, `on ${branch ?? "a detached HEAD"}, not ${base.branch}`);
  if (behind === 0) return still(0, base.stale);
  if (ahead > 0) return still(behind, `${branch} has commits ${base.label} doesn't`);
  if (await isHeldByAnother(request)) return still(behind, "another execution is using the checkout");

  const result = await fastForward(request.git, branch, base.commit);
  if (result.moved) return { updated: behind, behind: 0, stale: base.stale, branch, commit: base.commit };
  return still(
    behind,
    result.isBlockedByFiles ? "uncommitted changes to files the update touches" : `git refused: ${result.reason}`,
  );
}

async function isHeldByAnother({ services, checkout, ref, judge }: LeaseRequest): Promise<boolean> {
  for (const lease of (await services.ledger.list({ cached: true })).records.values()) {
    if (lease.mode !== "shared" || lease.ref === ref || !lease.handedOut || lease.site.dir !== checkout.dir) continue;
    if (!judge || lease.statusId !== judge.statusId || (await askJudge(judge, lease)).kind !== "done") return true;
  }
  return false;
}

function summarize(base: Base | undefined, { updated, behind, stale }: Position): string {
  if (updated) return `main checkout, fast-forwarded ${updated} commit(s) to ${base?.label}`;
  if (behind) return `main checkout, ${behind} commit(s) behind ${base?.label}: ${stale}`;
  return stale === undefined ? `main checkout, up to date with ${base?.label}` : `main checkout, ${stale}`;
}
