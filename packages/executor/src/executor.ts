import { resolve } from "node:path";
import { checkOwner, toTreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { Executor, ExecutorOptions, RunObservation } from "./api.js";
import { observeRun, waitForRun } from "./run/observe.js";
import { type RunRecord, RunStore, runIdOf } from "./run/records.js";
import { startRun } from "./run/start.js";

export function createExecutor({ stateDir }: ExecutorOptions): Executor {
  const store = new RunStore(resolve(stateDir));
  const observe = async (id: string): Promise<RunObservation | undefined> => {
    const record = await observeRun(store, id);
    return record && describe(record, store.logPathOf(id));
  };
  return {
    run: (request) => coded(() => startRun(store, request)),
    adopt: (owner, { signal } = {}) => coded(() => waitForRun(store, runIdOf(checkOwner(owner)), { signal })),
    observe: (owner) => coded(() => observe(runIdOf(checkOwner(owner)))),
    cancel: (owner) => coded(() => waitForRun(store, runIdOf(checkOwner(owner)), { cancel: AbortSignal.abort() })),
    list: () =>
      coded(async () => {
        const { records } = await store.records.list();
        return (await mapConcurrently([...records.keys()], 8, observe)).filter((run) => run !== undefined);
      }),
    forget: (owner) =>
      coded(async () => {
        const id = runIdOf(checkOwner(owner));
        return (await observeRun(store, id)) === undefined || store.removeIfDone(id);
      }),
  };
}

function describe(
  { owner, segment, command, workspace, startedAt, result }: RunRecord,
  logPath: string,
): RunObservation {
  const known = { owner, segment, workspace, logPath, startedAt };
  if (result) return { ...known, execution: result.outcome, excluded: result.excluded, result };
  return { ...known, execution: command ? "running" : "pending", excluded: false, pid: command?.pid };
}

async function coded<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw toTreeleaseError(error);
  }
}
