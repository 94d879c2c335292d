import { join } from "node:path";
import { createHost, type Host, type HostOptions } from "@treelease/host";
import { acquireLock } from "@treelease/system";
import { Scheduler, type Task } from "./scheduler.js";
import { type TaskRecord, Tasks } from "./tasks.js";

export interface RuntimeOptions extends Pick<HostOptions, "bindings" | "providers"> {
  stateDir: string;
  /** Tasks that run at once. Default: 4. */
  slots?: number;
}

export interface Runtime {
  host: Host;
  /** Runs a task until an attempt succeeds or none is left. A task that has ended is not run again. */
  submit(task: Task): Promise<TaskRecord>;
  close(): Promise<void>;
}

/** The only file that knows of the host. The scheduler gets two functions, and the host gets one. */
export async function createRuntime({ stateDir, slots = 4, ...config }: RuntimeOptions): Promise<Runtime> {
  const lock = await acquireLock(join(stateDir, "lock"), { timeoutMs: 0, what: "the runtime's records" });
  try {
    const tasks = new Tasks(join(stateDir, "tasks"));
    // Agents run in the runtime's own process, so holding the lock proves that those of its last life are gone.
    await tasks.failInterrupted();
    const host = await createHost({
      ...config,
      stateDir: join(stateDir, "treelease"),
      statusId: "example-agent-runtime",
      status: (owner) => tasks.statusOf(owner),
    });
    const scheduler = new Scheduler(tasks, slots, {
      bind: (owner, { binding }) => host.bind(owner, { binding }),
      ended: (owner, outcome) => host.finish(owner, outcome),
    });
    return {
      host,
      submit: (task) => scheduler.submit(task),
      async close() {
        await scheduler.idle();
        await host.close().finally(() => lock.release());
      },
    };
  } catch (error) {
    await lock.release();
    throw error;
  }
}
