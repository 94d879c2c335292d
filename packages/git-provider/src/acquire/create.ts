import { GitError } from "@treelease/git";
import { messageOf, throwIfAborted } from "@treelease/resource-contract";
import { allFinished, hasErrno, withLock } from "@treelease/system";
import type { GitData } from "../api.js";
import { readFacts } from "../checkout/facts.js";
import { resolveStart, type Start } from "../checkout/start.js";
import { abandonLease } from "../cleanup/release.js";
import { branchFromTemplate } from "../config/branch-name.js";
import { belongsToWork } from "../config/modes.js";
import { claimPorts } from "../furnish/ports.js";
import { runCheckoutHook } from "../furnish/setup.js";
import type { Lease } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import { attachTree } from "../site/attach.js";
import { type Blueprint, drawBlueprint } from "../site/blueprint.js";
import { assertFiltersFitSandbox } from "../site/clone.js";
import { produceTree, roomForTree } from "../site/produce.js";
import { planSite, type Site } from "../site/site.js";
import type { Tree } from "../site/tree.js";
import { ensureBranch } from "../site/worktree.js";
import { type Claim, startClaim } from "../spares/claim.js";
import { markPristine } from "../spares/recycle.js";
import { type Shape, slotOf } from "../spares/store.js";
import { draftLease, type LeaseRequest } from "./request.js";
import { takeOverBranch } from "./take-over.js";

interface Plan {
  start: Start;
  blueprint: Blueprint;
}

/** Where a lease's files come from. */
interface Source {
  site: Site;
  fill(): Promise<{ tree: Tree; method: GitData["method"] }>;
  claim?: Claim;
}

/** A spare turned out to be unusable after it was claimed. */
class SpareFailure extends Error {}

/** Makes a workspace, or takes over the one that has its branch. The lease that it returns is not handed out yet. */
export function createWorkspace(request: LeaseRequest, held: HeldLease): Promise<Lease> {
  const { services, config, checkout, owner, mode, params, signal } = request;
  const branch = belongsToWork(mode) ? (params.branch ?? branchFromTemplate(config.branchTemplate, owner)) : undefined;
  const create = async (): Promise<Lease> => {
    try {
      return await createWith(request, held, branch, startClaim(request, slotOf(request, shapeOf(request))));
    } catch (error) {
      if (!(error instanceof SpareFailure)) throw error;
      request.log(`Discarding a spare: ${error.message}\n`);
      await abandonLease(services, held, { hostEnv: request.env });
      if (held.current) throw error.cause;
      return createWith(request, held, branch, undefined);
    }
  };
  if (branch === undefined) return create();
  const options = { signal, timeoutMs: config.lockTimeoutMs, what: `the branch ${branch}` };
  return withLock(services.lockPath("branch", [checkout.commonDir, branch]), options, create);
}

export function shapeOf({ mode, params, config }: Pick<LeaseRequest, "mode" | "params" | "config">): Shape {
  return { kind: mode === "clone" ? "clone" : "worktree", folders: params.sparse ?? config.sparse };
}

async function createWith(
  request: LeaseRequest,
  held: HeldLease,
  branch: string | undefined,
  claiming: Promise<Claim | undefined> | undefined,
): Promise<Lease> {
  const { params, mode, config, services } = request;
  try {
    const facts = await readFacts(request);
    if (request.sandboxed) assertFiltersFitSandbox(request, facts);
    const start = await resolveStart(request, facts, {
      branch,
      base: params.base,
      fetch: params.fetch ?? (mode === "fresh" ? "always" : "try"),
    });
    const takenOver = start.branch && (await takeOverBranch(request, held, start.branch));
    if (takenOver) return takenOver;

    const shape = shapeOf(request);
    const blueprint = await drawBlueprint(request, facts, { ...shape, commit: start.commit });
    const claim = await claiming;
    const move = await claim?.plan(blueprint);
    if (claim && move) {
      const { site, origin } = claim.spare;
      const fill: Source["fill"] = async () => ({
        tree: await claim.take(move, blueprint).catch((error: unknown) => blameSpare(request, error)),
        method: origin === "template" ? "snapshot" : origin,
      });
      return await build(request, held, { start, blueprint }, { site, fill, claim });
    }

    const site = await planSite(services, request.checkout, { kind: shape.kind, onPool: config.pool });
    const tree = { site, dir: site.dir };
    const baseCommit = start.base.branch === undefined ? undefined : start.base.commit;
    const fill: Source["fill"] = async () => ({
      tree,
      method: await produceTree(request, tree, blueprint, baseCommit),
    });
    const room = await roomForTree(request, blueprint);
    return await build(request, held, { start, blueprint }, { site, fill }).finally(room.release);
  } finally {
    await (await claiming)?.end();
  }
}

async function build(
  request: LeaseRequest,
  held: HeldLease,
  { start, blueprint }: Plan,
  { site, fill, claim }: Source,
): Promise<Lease> {
  const { mode, checkout, config, log } = request;
  const { commit, base, mergeTarget } = start;
  const branch = start.branch?.name;
  const data: GitData = {
    mode,
    checkout: checkout.dir,
    branch,
    base: base.label,
    commit,
    method: "checkout",
    reused: false,
    fetched: base.fetched,
    stale: base.stale,
  };
  const lease = draftLease(request, { site, branch, mergeTarget, data, summary: summarize(request, site, start) });
  const make = async (): Promise<{ method: GitData["method"]; submodules: number }> => {
    const [{ tree, method }] = await allFinished([fill(), site.kind === "worktree" && ensureBranch(request, start)]);
    return { method, submodules: await attachTree(request, tree, blueprint, branch) };
  };
  await claim?.withdraw();
  // Record first: if we die after this line, reconcile has something to follow.
  await held.save(lease);
  const [{ method, submodules }, ports] = await allFinished([
    make(),
    claimPorts(request, site.id),
    claim?.dropRecord(),
  ]);
  const shape = shapeOf(request);
  const isRecyclable =
    site.kind === "worktree" && !site.onPool && config.spares > 0 && !config.preparesSpares && submodules === 0;
  if (isRecyclable) await markPristine(site);
  if (site.kind === "worktree" && request.runsHook) await runCheckoutHook(request, blueprint.facts, site, commit);

  log(`${lease.summary}\n`);
  const recycle = isRecyclable
    ? { slot: slotOf(request, shape), treeKey: blueprint.treeKey, sparse: shape.folders && [...shape.folders] }
    : undefined;
  return { ...lease, recycle, data: { ...data, method, ports } };
}

function blameSpare({ signal }: LeaseRequest, error: unknown): never {
  throwIfAborted(signal);
  throw error instanceof GitError || hasErrno(error, "ENOENT", "EXDEV")
    ? new SpareFailure(messageOf(error), { cause: error })
    : error;
}

function summarize({ config }: LeaseRequest, { kind }: Site, { branch, base, commit }: Start): string {
  const at = `${base.label === commit ? "" : `${base.label} `}${commit.slice(0, 7)}`;
  const stale = base.stale === undefined ? "" : ` (${base.stale})`;
  if (!branch) return `fresh worktree at ${at}${stale}`;
  const from = { local: "existing", remote: `tracking ${config.remote}/${branch.name}`, base: `new from ${at}` }[
    branch.from
  ];
  return `${kind} on branch ${branch.name}, ${from}${stale}`;
}
