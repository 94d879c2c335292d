import {
  checkOwner,
  EXECUTION_OUTCOMES,
  type LeaseFate,
  type OwnerStatus,
  type ResourceOwner,
  type ResourceStatusFunc,
  TreeleaseError,
  toTreeleaseError,
  WORK_OUTCOMES,
  type WorkOutcome,
} from "@treelease/resource-contract";
import { allFinished, livenessOf } from "@treelease/system";
import type { Outcome } from "../api.js";
import type { HostContext } from "../context.js";
import type { Ending } from "../journal/journal.js";
import { executionKey, liveIn, type WorkRecord, workKey } from "../journal/records.js";
import { endOfRun, journalStatus, workStateOf } from "../journal/status.js";
import { announceFates } from "../maintenance/fates.js";
import { endAbandonedHolds } from "./holds.js";

export async function finish(host: HostContext, given: ResourceOwner, outcome: Outcome): Promise<LeaseFate[]> {
  const owner = checkOwner(given);
  const { execution, work } = checkOutcome(outcome);
  const recorded = await host.journal.works.read(workKey(owner));
  const isHeld = await isHeldByProcess(host, owner, recorded);
  const isRuntimes = host.setup.config.status !== undefined;
  if (recorded && work) await endAbandonedHolds(host, recorded, owner);
  const ending = { execution: isHeld ? undefined : execution, work };
  const ended = isRuntimes && !recorded ? undefined : await host.journal.end(owner, ending);
  if (!isHeld) host.events.emit({ type: "finished", owner, execution, work: ended?.outcome ?? work });
  const others = host.statusForPass();
  if (!isRuntimes || isHeld) return release(host, owner, ended, others);
  const stated: OwnerStatus = { execution, work: ended ? workStateOf(ended) : (work ?? "running"), excluded: true };
  return release(host, owner, ended, async (asked) => {
    const status = await others(asked);
    // The runtime may not have stored the outcome yet, so its caller's word stands, unless it has and is still waiting.
    const isStopping = status && !status.excluded && EXECUTION_OUTCOMES.some((outcome) => outcome === status.execution);
    return executionKey(asked) === executionKey(owner) && !isStopping ? stated : status;
  });
}

/**
 * Ends an execution that the host itself held. A failure here must not replace the caller's own result, and loses
 * nothing: the lease stays, and a later pass takes it up.
 */
export async function conclude(host: HostContext, owner: ResourceOwner, ending: Ending): Promise<LeaseFate[]> {
  try {
    const work = await host.journal.end(owner, ending);
    const { execution, only } = ending;
    if (execution && !liveIn(work, owner))
      host.events.emit({ type: "finished", owner, execution, work: work?.outcome });
    // A runtime cannot know a work that the host made up.
    const status = only?.endsWork ? journalStatus(host) : host.statusForPass();
    return host.calls.closing.aborted ? [] : await host.calls.track(() => release(host, owner, work, status));
  } catch (error) {
    host.events.emit({ type: "maintenance_failed", task: "finish", error: toTreeleaseError(error).toJSON() });
    return [];
  }
}

async function release(
  host: HostContext,
  owner: ResourceOwner,
  work: WorkRecord | undefined,
  status: ResourceStatusFunc,
): Promise<LeaseFate[]> {
  const { types } = host.providers;
  const holders = work?.providers.length ? types.filter((type) => work.providers.includes(type)) : types;
  const results = await allFinished(
    holders.map(async (type) => {
      const request = { statusId: host.judge.statusId, status, owner, hostEnv: host.bindings.hostEnvFor(type) };
      const { leases } = await (await host.providers.get(type)).reconcile(request);
      await announceFates(host, type, leases);
      return leases;
    }),
  );
  return results.flat().map((fate) => explain(fate, work));
}

/** An execution is done only when its processes are gone, whatever anyone says of it. */
async function isHeldByProcess(
  host: HostContext,
  owner: ResourceOwner,
  work: WorkRecord | undefined,
): Promise<boolean> {
  const entry = liveIn(work, owner);
  if (entry?.holder && (await livenessOf(entry.holder)).kind === "running") return true;
  return entry?.kind === "run" && (await endOfRun(host, owner)) === undefined;
}

function explain(fate: LeaseFate, work: WorkRecord | undefined): LeaseFate {
  const [entry] = work?.live ?? [];
  if (fate.fate !== "live" || !work?.outcome || !entry) return fate;
  const id = JSON.stringify(entry.executionId);
  const until = entry.kind === "acquire" ? "it is finished too" : "its processes end";
  return { ...fate, detail: `execution ${id} of this work is live until ${until}` };
}

function checkOutcome(outcome: Outcome): { execution: Outcome["execution"]; work: WorkOutcome | undefined } {
  const { execution, work = "running" } = outcome ?? {};
  const goesOn = work === "running" || work === "pending";
  if (EXECUTION_OUTCOMES.includes(execution) && (goesOn || WORK_OUTCOMES.includes(work))) {
    return { execution, work: goesOn ? undefined : work };
  }
  throw new TreeleaseError("resource_invalid", "That is not an outcome.", {
    hint: `An execution ends as ${EXECUTION_OUTCOMES.join(", ")}; a work as ${WORK_OUTCOMES.join(", ")}.`,
  });
}
