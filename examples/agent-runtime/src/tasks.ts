import type { OwnerStatus, ResourceOwner } from "@treelease/resource-contract";
import { digestOf, RecordStore } from "@treelease/system";

export interface Attempt {
  state: "running" | "completed" | "failed";
  error?: { code: string; message: string };
}

/** It holds no lease, ref or path: those are the provider's to remember. */
export interface TaskRecord {
  id: string;
  state: "running" | "completed" | "failed";
  attempts: Attempt[];
}

export function ownerOf(taskId: string, attemptNumber: number): ResourceOwner {
  return { scopeId: "agents", workId: taskId, executionId: `${taskId}/${attemptNumber}` };
}

/** The runtime's own durable records, which are the one judge of its leases. */
export class Tasks {
  readonly #store: RecordStore<TaskRecord>;

  constructor(dir: string) {
    this.#store = new RecordStore({ dir, formatVersion: 1, parse: (value) => value as TaskRecord });
  }

  read(id: string): Promise<TaskRecord | undefined> {
    return this.#store.read(digestOf(id));
  }

  write(task: TaskRecord): Promise<void> {
    return this.#store.write(digestOf(task.id), task);
  }

  /** A record that cannot be read throws, which the host takes for a live owner. */
  async statusOf({ workId, executionId }: ResourceOwner): Promise<OwnerStatus | undefined> {
    const task = await this.read(workId);
    const attempt = task?.attempts.find((_, index) => ownerOf(workId, index + 1).executionId === executionId);
    return task && attempt && { execution: attempt.state, work: task.state, excluded: attempt.state !== "running" };
  }

  async failInterrupted(): Promise<void> {
    for (const task of (await this.#store.list()).records.values()) {
      if (task.attempts.at(-1)?.state !== "running") continue;
      const failed: Attempt = { state: "failed", error: { code: "interrupted", message: "The runtime died." } };
      await this.write({ ...task, attempts: task.attempts.with(-1, failed) });
    }
  }
}
