import { TreeleaseError } from "@treelease/resource-contract";
import { type HeldLock, randomId, sleep } from "@treelease/system";
import type { RunRequest, RunResult } from "../api.js";
import { Supervisor } from "../supervisor/handle.js";
import { RunLog } from "./log.js";
import { observeRun, waitForRun } from "./observe.js";
import { prepareLaunch } from "./prepare.js";
import { stopRun } from "./processes.js";
import { type RunRecord, type RunStore, runIdOf } from "./records.js";
import { checkRequest } from "./request.js";

const CLAIM_POLL_MS = 20;

/** Launches an owner's segment if nobody has, and waits for its result either way. */
export async function startRun(store: RunStore, unchecked: RunRequest): Promise<RunResult> {
  const request = checkRequest(unchecked);
  const id = runIdOf(request.owner);
  // First of all, so that it boots while the workspace is being made.
  const supervisor = await Supervisor.start(request);
  try {
    const held = await claim(store, id, request.resume?.segment ?? 0);
    if (held) {
      const unstarted = await launch(store, request, supervisor).finally(() => held.release());
      if (unstarted) return unstarted;
      await supervisor.exited;
    }
  } finally {
    supervisor.dismiss();
  }
  const result = await waitForRun(store, id, { cancel: request.signal });
  if (result) return result;
  throw new TreeleaseError("resource_not_found", "The run's record was removed before its result was read.", {
    hint: "Forget a run only after everyone who waits for it has its result.",
  });
}

/** The run's lock if the segment is ours to launch; nothing if it was launched before. */
async function claim(store: RunStore, id: string, segment: number): Promise<HeldLock | undefined> {
  for (; ; await sleep(CLAIM_POLL_MS)) {
    const seen = await observeRun(store, id);
    if (seen && seen.segment >= segment) return undefined;
    if (seen && !seen.result?.excluded) {
      throw new TreeleaseError("resource_unavailable", `Segment ${seen.segment} of this execution is still running.`, {
        hint: "Wait for it or cancel it, then resume.",
        reason: "still_running",
      });
    }
    const held = await store.tryLock(id);
    let isOurs = false;
    try {
      isOurs = held !== undefined && (await store.records.read(id))?.marker === seen?.marker;
      if (isOurs) return held;
    } finally {
      if (!isOurs) await held?.release();
    }
  }
}

/** Returns a result only if the supervisor never took the run over. */
async function launch(store: RunStore, request: RunRequest, supervisor: Supervisor): Promise<RunResult | undefined> {
  const { owner, resume, graceSeconds = 2, timeoutSeconds, maxLogBytes, secrets = {} } = request;
  const id = runIdOf(owner);
  const intent: RunRecord = {
    owner,
    segment: resume?.segment ?? 0,
    marker: randomId(32),
    supervisor: supervisor.identity,
    graceMs: graceSeconds * 1000,
    startedAt: new Date().toISOString(),
  };
  // Record first: if we die after this line, the owner is known, and is known to have failed.
  await store.records.write(id, intent);

  const logOptions = { path: store.logPathOf(id), maxBytes: maxLogBytes, secrets: Object.values(secrets) };
  const log = new RunLog(logOptions);
  const { stateDir } = store;
  const { workspace, ...prepared } = await prepareLaunch(request, {
    stateDir,
    marker: intent.marker,
    signal: supervisor.unstarted,
    log: (text) => {
      void log.write(text);
      request.log?.(text);
    },
  });
  const record = { ...intent, workspace };
  const refused = supervisor.earlyEnding ?? prepared.ending;
  if (refused)
    void log.write(`${refused.error ? `${refused.error.message}\n${refused.error.hint}` : refused.summary}\n`);
  await log.close();
  if (refused || !prepared.launch)
    return (await store.conclude(record, refused ?? supervisor.deathEnding, true)).result;

  if (await supervisor.handOver({ stateDir, record, log: logOptions, timeoutSeconds, launch: prepared.launch })) return;
  // It died, perhaps after starting the command or even recording its end.
  if ((await store.records.read(id))?.command) return;
  return (await store.conclude(record, supervisor.deathEnding, await stopRun(record, false))).result;
}
