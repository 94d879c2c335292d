import { join } from "node:path";
import {
  type ExecutionOutcome,
  LEASE_ENV,
  type Resource,
  type ResourceOwner,
  TreeleaseError,
  type WorkOutcome,
} from "@treelease/resource-contract";
import { allFinished, identifySelf, livenessOf, RecordStore, unlessDamaged, withLock } from "@treelease/system";
import {
  type ExecutionKind,
  type ExecutionRecord,
  executionKey,
  type LiveExecution,
  liveIn,
  parseExecution,
  parseWork,
  type WorkRecord,
  workKey,
  workOutcomeOf,
} from "./records.js";

const MAX_LIVE_EXECUTIONS = 10_000;

export interface Beginning {
  kind: ExecutionKind;
  provider: string | undefined;
  endsWork?: boolean | undefined;
  isMadeUp?: boolean | undefined;
}

export interface Ending extends Pick<ExecutionRecord, "result" | "workspace"> {
  /** Without one, only the work's outcome is recorded, and the execution stays as it is. */
  execution: ExecutionOutcome | undefined;
  work?: WorkOutcome | undefined;
  /** Nothing changes unless this very entry is still live: the owner may have been started again. */
  only?: LiveExecution | undefined;
}

/** The host's durable record of owners. Nobody calls a provider while holding one of its locks. */
export class Journal {
  readonly works: RecordStore<WorkRecord>;
  readonly executions: RecordStore<ExecutionRecord>;
  readonly #dir: string;
  readonly #now: () => number;

  constructor(dir: string, now: () => number) {
    this.works = new RecordStore({ dir: join(dir, "works"), formatVersion: 1, parse: parseWork });
    this.executions = new RecordStore({ dir: join(dir, "executions"), formatVersion: 1, parse: parseExecution });
    this.#dir = dir;
    this.#now = now;
  }

  /** Makes an execution and its work live. It comes before the lease, so no pass finds a lease without its owner. */
  begin(owner: ResourceOwner, beginning: Beginning): Promise<{ entry: LiveExecution; isNew: boolean }> {
    const { kind, provider, endsWork = false, isMadeUp } = beginning;
    return this.withWork(owner, async (work) => {
      const current = liveIn(work, owner);
      const providers = [...new Set([...(work?.providers ?? []), ...(provider ? [provider] : [])])];
      const isKept = current !== undefined && kind === "acquire";
      if (isKept && providers.length === work?.providers.length) return { entry: current, isNew: false };
      if (kind === "callback" && current?.holder && (await livenessOf(current.holder)).kind === "running") {
        throw alreadyRunning(owner, current.holder.pid);
      }
      const others = work?.live.filter((entry) => entry !== current) ?? [];
      if (others.length >= MAX_LIVE_EXECUTIONS) throw tooManyExecutions();
      const updatedAt = this.#timestamp();
      const entry: LiveExecution = isKept
        ? current
        : {
            ...{ executionId: owner.executionId, kind, startedAt: current?.startedAt ?? updatedAt },
            holder: kind === "acquire" ? undefined : await identifySelf(),
            endsWork: endsWork || (current?.endsWork ?? false),
            isMadeUp: isMadeUp || current?.isMadeUp,
          };
      const { scopeId, workId } = owner;
      const live = [...others, entry];
      await this.works.write(workKey(owner), { scopeId, workId, providers, live, last: work?.last, updatedAt });
      return { entry, isNew: current === undefined };
    });
  }

  /** Adds the workspace to history. It is not flushed, and failing to write it fails nothing. */
  async note(owner: ResourceOwner, { kind, startedAt }: LiveExecution, resource: Resource): Promise<void> {
    const { ref, dir, data, summary, env } = resource;
    const workspace = { ref, kind: resource.kind, dir, data, summary };
    const marker = kind === "run" ? undefined : env[LEASE_ENV.marker];
    await this.#rewrite(owner, () => ({ owner, kind, startedAt, workspace, marker }), false);
  }

  /** The commit point is the write of the work's record. Returns that record, if there is one. */
  end(owner: ResourceOwner, { execution, work: given, only, ...details }: Ending): Promise<WorkRecord | undefined> {
    return this.withWork(owner, async (work) => {
      const current = liveIn(work, owner);
      if (only && !isSameEntry(current, only)) return work;
      const { scopeId, workId, executionId } = owner;
      const updatedAt = this.#timestamp();
      const implied = execution && current?.endsWork ? workOutcomeOf(execution) : undefined;
      const next: WorkRecord = {
        ...{ scopeId, workId, providers: work?.providers ?? [], updatedAt },
        live: work?.live.filter((entry) => !execution || entry !== current) ?? [],
        last: execution ? { executionId, outcome: execution } : work?.last,
        outcome: given ?? implied ?? work?.outcome,
      };
      const describe = (noted: ExecutionRecord | undefined): ExecutionRecord => ({
        owner: { scopeId, workId, executionId },
        kind: current?.kind ?? noted?.kind ?? "acquire",
        startedAt: current?.startedAt ?? noted?.startedAt ?? updatedAt,
        endedAt: (current ? undefined : noted?.endedAt) ?? updatedAt,
        outcome: execution,
        marker: noted?.marker,
        isMadeUp: current?.isMadeUp ?? noted?.isMadeUp,
        workspace: details.workspace ?? noted?.workspace,
        result: details.result ?? (current ? undefined : noted?.result),
      });
      await allFinished([this.works.write(workKey(owner), next), execution && this.#rewrite(owner, describe, true)]);
      return next;
    });
  }

  /** This process will not end the execution after all, so its fate follows from its own processes. */
  letGo(owner: ResourceOwner, entry: LiveExecution): Promise<void> {
    return this.withWork(owner, async (work) => {
      const current = liveIn(work, owner);
      if (!work || !isSameEntry(current, entry)) return;
      const live = work.live.map((other) => (other === current ? { ...other, holder: undefined } : other));
      await this.works.write(workKey(owner), { ...work, live });
    });
  }

  /** An execution's history. A damaged record counts as none, as a power cut can leave an unflushed one so. */
  async recall(owner: ResourceOwner): Promise<ExecutionRecord | undefined> {
    return unlessDamaged(this.executions.read(executionKey(owner)));
  }

  withWork<T>(
    ids: Pick<ResourceOwner, "scopeId" | "workId">,
    use: (work: WorkRecord | undefined) => Promise<T>,
  ): Promise<T> {
    const key = workKey(ids);
    const what = `the journal's record of work ${JSON.stringify(ids.workId)}`;
    return withLock(join(this.#dir, "locks", key), { what }, async () => use(await this.works.read(key)));
  }

  // History gives way on a full disk, where finishing must still work.
  async #rewrite(
    owner: ResourceOwner,
    describe: (noted: ExecutionRecord | undefined) => ExecutionRecord,
    durable: boolean,
  ): Promise<void> {
    await this.recall(owner)
      .then((noted) => this.executions.write(executionKey(owner), describe(noted), { durable }))
      .catch(() => {});
  }

  #timestamp(): string {
    return new Date(this.#now()).toISOString();
  }
}

function isSameEntry(current: LiveExecution | undefined, entry: LiveExecution): boolean {
  const [first, second] = [current?.holder, entry.holder];
  const isSameHolder = first?.pid === second?.pid && first?.startTime === second?.startTime;
  return current?.kind === entry.kind && current.startedAt === entry.startedAt && isSameHolder;
}

function alreadyRunning({ executionId }: ResourceOwner, pid: number): TreeleaseError {
  const message = `Execution ${JSON.stringify(executionId)} is already running in process ${pid}.`;
  return new TreeleaseError("resource_invalid", message, { hint: "Give each attempt its own executionId, or none." });
}

function tooManyExecutions(): TreeleaseError {
  return new TreeleaseError("resource_exhausted", `This work already has ${MAX_LIVE_EXECUTIONS} live executions.`, {
    hint: "Finish each execution when it is over.",
  });
}
