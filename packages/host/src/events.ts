import type { SpareEvent } from "@treelease/git-provider";
import type {
  ExecutionOutcome,
  LeaseFate,
  ResourceOwner,
  SweepResult,
  TreeleaseError,
  WorkOutcome,
} from "@treelease/resource-contract";

export type ErrorInfo = ReturnType<TreeleaseError["toJSON"]>;

/** No event carries an environment, so each is safe to log. */
type HostEventBody =
  | { type: "acquiring"; owner: ResourceOwner; provider: string }
  | {
      type: "acquired";
      owner: ResourceOwner;
      provider: string;
      ref: string;
      dir: string;
      summary: string;
      data: Record<string, unknown>;
      durationMs: number;
    }
  | { type: "refused"; owner: ResourceOwner; provider: string; error: ErrorInfo; durationMs: number }
  | { type: "finished"; owner: ResourceOwner; execution: ExecutionOutcome; work: WorkOutcome | undefined }
  /** A lease met a new fate other than `live`. */
  | ({ type: "released"; provider: string } & LeaseFate)
  | ({ type: "swept"; durationMs: number } & SweepResult)
  | { type: "maintenance_failed"; task: string; error: ErrorInfo }
  | SpareEvent;

export type HostEvent = HostEventBody & { at: string };
export type HostEventType = HostEvent["type"];
export type HostListener<Type extends HostEventType = HostEventType> = (
  event: Extract<HostEvent, { type: Type }>,
) => unknown;

export class Events {
  readonly #listeners = new Set<{ listener: HostListener }>();
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  subscribe(listener: HostListener): () => void {
    const entry = { listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  emit(body: HostEventBody): void {
    const at = new Date(this.#now()).toISOString();
    // Each gets a copy, and whatever it throws or rejects with is dropped: a listener cannot change an outcome.
    for (const { listener } of [...this.#listeners]) {
      (async () => listener({ ...structuredClone(body), at }))().catch(() => {});
    }
  }
}
