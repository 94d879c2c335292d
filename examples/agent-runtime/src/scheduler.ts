import { isTreeleaseError, messageOf, type ResourceBroker, type ResourceOwner } from "@treelease/resource-contract";
import { type Attempt, ownerOf, type TaskRecord, type Tasks } from "./tasks.js";

export interface AgentContext {
  /** From 1. */
  attempt: number;
  /** Absent when the task's binding has no resource. */
  resources: ResourceBroker | undefined;
}

/** Fails its attempt by throwing. Whatever it starts must have ended when it returns. */
export type Agent = (context: AgentContext) => Promise<void>;

export interface Task {
  id: string;
  agent: Agent;
  binding?: string;
  /** Default: 3. */
  maxAttempts?: number;
}

/** All that the scheduler knows of workspaces. It hands the broker on, and never calls it. */
export interface ResourceHooks {
  bind(owner: ResourceOwner, task: Task): ResourceBroker | undefined;
  ended(
    owner: ResourceOwner,
    outcome: { execution: "completed" | "failed"; work: TaskRecord["state"] },
  ): Promise<unknown>;
}

type Ended = Attempt & { state: "completed" | "failed" };

export class Scheduler {
  readonly #tasks: Tasks;
  readonly #hooks: ResourceHooks;
  readonly #submitted = new Map<string, Promise<TaskRecord>>();
  readonly #waiting: (() => void)[] = [];
  #freeSlots: number;

  constructor(tasks: Tasks, slots: number, hooks: ResourceHooks) {
    this.#tasks = tasks;
    this.#freeSlots = slots;
    this.#hooks = hooks;
  }

  submit(task: Task): Promise<TaskRecord> {
    const done = this.#submitted.get(task.id) ?? this.#inSlot(task).finally(() => this.#submitted.delete(task.id));
    this.#submitted.set(task.id, done);
    return done;
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#submitted.values());
  }

  async #inSlot(task: Task): Promise<TaskRecord> {
    if (--this.#freeSlots < 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await this.#drive(task);
    } finally {
      this.#freeSlots++;
      this.#waiting.shift()?.();
    }
  }

  async #drive(task: Task): Promise<TaskRecord> {
    const { id, maxAttempts = 3 } = task;
    let record: TaskRecord = (await this.#tasks.read(id)) ?? { id, state: "running", attempts: [] };
    while (record.state === "running") {
      const number = record.attempts.length + 1;
      // Record first: the host may ask about this owner as soon as it has a lease.
      await this.#tasks.write({ ...record, attempts: [...record.attempts, { state: "running" }] });
      const { attempt, isFinal } = await this.#attempt(task, number);
      const state = isFinal || number >= maxAttempts ? attempt.state : "running";
      record = { id, state, attempts: [...record.attempts, attempt] };
      await this.#tasks.write(record);
      // This only hastens what the host's next background pass would do, so its failure is not the task's.
      await this.#hooks.ended(ownerOf(id, number), { execution: attempt.state, work: state }).catch(() => {});
    }
    return record;
  }

  async #attempt(task: Task, number: number): Promise<{ attempt: Ended; isFinal: boolean }> {
    let isBound = false;
    try {
      const resources = this.#hooks.bind(ownerOf(task.id, number), task);
      isBound = true;
      await task.agent({ attempt: number, resources });
      return { attempt: { state: "completed" }, isFinal: true };
    } catch (cause) {
      const known = isTreeleaseError(cause) ? cause : undefined;
      const code = isBound ? (known?.code ?? "agent_failed") : "resource_unavailable";
      return { attempt: { state: "failed", error: { code, message: messageOf(cause) } }, isFinal: !!known?.permanent };
    }
  }
}
