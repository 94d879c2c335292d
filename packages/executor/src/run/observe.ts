import { TreeleaseError } from "@treelease/resource-contract";
import { hasErrno, livenessOf, sleep } from "@treelease/system";
import type { RunResult } from "../api.js";
import { CANCEL_SIGNAL } from "../supervisor/order.js";
import { cancelledEnding, type Ending, ending, timeoutEnding } from "./endings.js";
import { stopRun } from "./processes.js";
import type { RunRecord, RunStore } from "./records.js";

const MAX_POLL_MS = 200;

/** A run's record, brought up to date if nobody is left to do so. */
export async function observeRun(store: RunStore, id: string, isCancelled = false): Promise<RunRecord | undefined> {
  const seen = await store.records.read(id);
  if (!seen || seen.result?.excluded || (await livenessOf(seen.supervisor)).kind !== "gone") return seen;
  const held = await store.tryLock(id);
  if (!held) return seen;
  try {
    // The supervisor may have recorded the end just before it went, and a later segment may have begun.
    const record = await store.records.read(id);
    if (record?.marker !== seen.marker || record.result?.excluded) return record;
    return await settleUnsupervised(store, record, isCancelled);
  } finally {
    await held.release();
  }
}

/** Waits for a result. `signal` ends the waiting; `cancel` ends the run. */
export async function waitForRun(
  store: RunStore,
  id: string,
  { signal, cancel }: { signal?: AbortSignal | undefined; cancel?: AbortSignal | undefined },
): Promise<RunResult | undefined> {
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 2, MAX_POLL_MS)) {
    const record = await observeRun(store, id, cancel?.aborted);
    if (!record || record.result) return record?.result;
    if (cancel?.aborted) await askToCancel(record);
    await sleep(pauseMs, signal);
  }
}

async function settleUnsupervised(store: RunStore, record: RunRecord, isCancelled: boolean): Promise<RunRecord> {
  const { command, result } = record;
  const isRunning = command !== undefined && (await livenessOf(command)).kind !== "gone";
  const end = result ?? endingOf(record, isRunning, isCancelled);
  if (!end) return record;
  const excluded = await stopRun(record, isRunning);
  return result && !excluded ? record : store.conclude(record, end, excluded);
}

/** Nothing, for a command that outlived its supervisor and has time left: its work is not thrown away. */
function endingOf({ command }: RunRecord, isRunning: boolean, isCancelled: boolean): Ending | undefined {
  if (!command) {
    if (isCancelled) return cancelledEnding();
    return ending("interrupted", "The host died before the command was known to have started.");
  }
  if (!isRunning) return ending("lost", "The command's supervisor died, so its exit status is not known.");
  if (isCancelled) return cancelledEnding();
  return Date.now() > (command.deadline ?? Number.POSITIVE_INFINITY) ? timeoutEnding() : undefined;
}

async function askToCancel({ supervisor }: RunRecord): Promise<void> {
  const liveness = await livenessOf(supervisor);
  if (liveness.kind === "unknown") {
    throw new TreeleaseError(
      "resource_unavailable",
      `The run cannot be cancelled from here: ${liveness.cause.message}`,
      {
        hint: "Cancel it as the user, and in the container, that started it.",
      },
    );
  }
  if (liveness.kind === "gone") return;
  try {
    process.kill(liveness.pid, CANCEL_SIGNAL);
    process.kill(liveness.pid, "SIGCONT");
  } catch (error) {
    if (!hasErrno(error, "ESRCH")) throw error;
  }
}
