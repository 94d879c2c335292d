import { ApplicationFailure, heartbeat } from "@temporalio/activity";
import { type Host, isTreeleaseError } from "@treelease/host";
import type { Activities } from "./shared.js";

export function createActivities(host: Host, ownQueue: string): Activities {
  return {
    claim: async () => ownQueue,

    async attempt(owner, command) {
      // Without the activity's signal: that also fires when a heartbeat is late, which the agent should outlive.
      const report = await asActivity(host.run({ ...owner, mode: "work", command }));
      const { outcome, code, summary, permanent, excluded } = report;
      if (!excluded) throw new Error("The attempt's processes are not yet confirmed gone.");
      return { outcome, code, summary, permanent };
    },

    async finish(owner, outcome) {
      await asActivity(host.finish(owner, outcome));
    },
  };
}

/** Heartbeats are how Temporal notices a dead worker. It retries any error that is not marked as permanent. */
async function asActivity<Result>(call: Promise<Result>): Promise<Result> {
  const beating = setInterval(heartbeat, 1000);
  try {
    return await call;
  } catch (error) {
    if (!isTreeleaseError(error) || !error.permanent) throw error;
    throw ApplicationFailure.nonRetryable(error.message, error.code, error.hint);
  } finally {
    clearInterval(beating);
  }
}
