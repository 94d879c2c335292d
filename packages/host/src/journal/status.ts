import type { RunResult } from "@treelease/executor";
import type { OwnerStatus, ResourceOwner, ResourceStatusFunc } from "@treelease/resource-contract";
import {
  Coalescer,
  findStrays,
  type Liveness,
  livenessOf,
  type ProcessIdentity,
  type RecordListing,
} from "@treelease/system";
import type { HostContext } from "../context.js";
import type { Ending } from "./journal.js";
import { type LiveExecution, liveIn, ownerOf, type WorkRecord, workKey } from "./records.js";

type Parts = Pick<HostContext, "journal" | "executor">;
type Probe = (holder: ProcessIdentity) => Promise<Liveness>;

/** Up to this many questions, reading single records is cheaper than listing them all. */
const DIRECT_READS = 8;

/**
 * The journal as a status source, for one pass. After a few questions it answers from a listing. A stale "live"
 * is harmless; any other answer can lead to a removal, so it is given only if no record has changed since.
 *
 * As the fallback for an owner that a runtime does not know, it speaks only for executions that the host named,
 * for running processes and for works that have ended. Of any other it would say "running" for ever.
 */
export function journalStatus(parts: Parts, { isFallback = false } = {}): ResourceStatusFunc {
  const { works } = parts.journal;
  const probe = probeOnce();
  const listings = new Coalescer<undefined, RecordListing<WorkRecord>>();
  const relist = () => listings.join("", undefined, () => works.list({ cached: true }));
  let asked = 0;
  let listed: Promise<RecordListing<WorkRecord>> | undefined;
  let hasChanged = false;

  async function read(owner: ResourceOwner): Promise<WorkRecord | undefined> {
    const key = workKey(owner);
    if (++asked <= DIRECT_READS) return works.read(key);
    listed ??= works.list({ cached: true });
    const listing = await listed;
    const work = listing.records.get(key);
    if (liveIn(work, owner)) return work;
    if (work && !hasChanged) hasChanged = (await relist()) !== listing;
    return work && !hasChanged ? work : works.read(key);
  }

  return async (owner) => {
    let work = await read(owner);
    if (!work) return undefined;
    const own = liveIn(work, owner);
    // The others matter only when they are all that stands between the work and its outcome.
    work = await settle(parts, work, own ? [own] : work.outcome ? work.live : [], probe);
    if (work && isFallback && !(await isJournals(parts, work, owner))) return undefined;
    if (!work || liveIn(work, owner)) return { execution: "running", work: "running", excluded: false };
    const isLast = work.last?.executionId === owner.executionId;
    const execution = (isLast ? work.last : await parts.journal.recall(owner))?.outcome ?? "failed";
    return { execution, work: workStateOf(work), excluded: true } satisfies OwnerStatus;
  };
}

async function isJournals(parts: Parts, given: WorkRecord, owner: ResourceOwner): Promise<boolean> {
  const work = (await settle(parts, given)) ?? given;
  if (work.live.some(({ kind, isMadeUp }) => kind !== "acquire" || isMadeUp)) return true;
  const ended = await parts.journal.recall(owner);
  return ended !== undefined && (ended.isMadeUp === true || workStateOf(work) !== "running");
}

export function workStateOf(work: WorkRecord): NonNullable<WorkRecord["outcome"]> | "running" {
  return work.live.length === 0 && work.outcome ? work.outcome : "running";
}

/** Ends those of `entries` whose holder has died and whose processes are confirmed gone. */
export async function settle(
  parts: Parts,
  work: WorkRecord,
  entries: readonly LiveExecution[] = work.live,
  probe: Probe = livenessOf,
): Promise<WorkRecord | undefined> {
  let latest: WorkRecord | undefined = work;
  for (const entry of entries) {
    if (entry.kind === "acquire" || (entry.holder && (await probe(entry.holder)).kind !== "gone")) continue;
    const owner = ownerOf(work, entry);
    const ending = await (entry.kind === "run" ? endOfRun(parts, owner) : endOfCallback(parts, owner));
    if (ending) latest = await parts.journal.end(owner, { ...ending, only: entry });
  }
  return latest;
}

/** `undefined` while the command, which outlives its host, is still running. */
export async function endOfRun({ executor }: Parts, owner: ResourceOwner): Promise<Ending | undefined> {
  const run = await (await executor.get()).observe(owner);
  if (!run) return { execution: "failed" };
  return run.result && run.excluded ? endingOf(run.result) : undefined;
}

export function endingOf({ outcome, workspace, code, summary, exitCode, signal, logPath }: RunResult): Ending {
  return { execution: outcome, workspace, result: { code, summary, exitCode, signal, logPath } };
}

async function endOfCallback({ journal }: Parts, owner: ResourceOwner): Promise<Ending | undefined> {
  const marker = (await journal.recall(owner))?.marker;
  return marker && (await findStrays({ marker })).length > 0 ? undefined : { execution: "failed" };
}

function probeOnce(): Probe {
  const answers = new Map<string, Promise<Liveness>>();
  return (holder) => {
    const key = `${holder.bootId} ${holder.pidNamespace} ${holder.pid} ${holder.startTime}`;
    const answer = answers.get(key) ?? livenessOf(holder);
    answers.set(key, answer);
    return answer;
  };
}
