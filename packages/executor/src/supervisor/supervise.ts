import { identifyProcess, sleep } from "@treelease/system";
import { cancelledEnding, type Ending, ending, exitEnding, spawnEnding, timeoutEnding } from "../run/endings.js";
import { RunLog } from "../run/log.js";
import { stopRun } from "../run/processes.js";
import { type RunRecord, RunStore, runIdOf } from "../run/records.js";
import { type Command, startCommand } from "./command.js";
import { CANCEL_SIGNAL, type Order } from "./order.js";
import { SignalRelay } from "./signals.js";

const WRITE_ATTEMPTS = 30;

/** Runs the command to its end and records that, whether or not the host lives to hear of it. */
export async function supervise(order: Order): Promise<void> {
  const store = new RunStore(order.stateDir);
  const log = new RunLog(order.log);
  const relay = new SignalRelay();
  const cancelled = new Promise<"cancelled">((resolve) => process.on(CANCEL_SIGNAL, () => resolve("cancelled")));
  process.send?.("accepted", undefined, undefined, () => {});

  const command = await startCommand(order, log).catch((error: NodeJS.ErrnoException) => error);
  if (command instanceof Error) {
    return conclude(store, order.record, log, spawnEnding(order.launch.program, command), true);
  }
  relay.attach(command.pid, order);
  const { timeoutSeconds } = order;
  const timedOut = timeoutSeconds === undefined ? [] : [sleep(timeoutSeconds * 1000).then(() => "timeout" as const)];
  const { record, written } = await recordStart(store, order, command);

  const cause = await Promise.race([command.exited.then(() => "exit" as const), cancelled, ...timedOut]);
  const excluded = await stopRun(record, true);
  // A command that cannot be killed, as on a dead network mount, must not hold the result back.
  const exit = excluded || cause === "exit" ? await command.exited : { exitCode: null, signal: null };
  const [didStart] = await Promise.all([command.finish(), written]);

  let end = exitEnding(exit, relay.received);
  if (cause === "cancelled") end = cancelledEnding(undefined, exit);
  else if (cause === "timeout") end = timeoutEnding(exit);
  else if (!didStart && !exit.signal) end = ending("sandbox_unavailable", "Bubblewrap could not build the sandbox.");
  await conclude(store, record, log, end, excluded);
}

async function recordStart(
  store: RunStore,
  { record: intent, attachment, timeoutSeconds }: Order,
  { pid }: Command,
): Promise<{ record: RunRecord; written: Promise<void> }> {
  // One that is already gone may have left its group behind. No process has an empty start time.
  const identity = (await identifyProcess(pid)) ?? { ...intent.supervisor, pid, startTime: "" };
  const deadline = timeoutSeconds && Date.now() + timeoutSeconds * 1000;
  const record = { ...intent, command: { ...identity, leadsGroup: attachment !== "terminal", deadline } };
  // The command runs whatever happens here, and the intent is enough to find it.
  return { record, written: store.records.write(runIdOf(record.owner), record).catch(() => {}) };
}

async function conclude(
  store: RunStore,
  record: RunRecord,
  log: RunLog,
  end: Ending,
  excluded: boolean,
): Promise<void> {
  if (end.code !== "completed") void log.write(`treelease: ${end.summary}\n`);
  await log.close();
  // Nobody else knows the exit status, so a disk that is full for the moment is waited for.
  for (let attempt = 1; ; attempt++) {
    try {
      await store.conclude(record, end, excluded);
      return;
    } catch (error) {
      if (attempt === WRITE_ATTEMPTS) throw error;
      await sleep(1000);
    }
  }
}
