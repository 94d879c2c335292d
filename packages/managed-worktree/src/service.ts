import { resolve } from "node:path";
import { hostCommitter } from "@treelease/git";
import { TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { visibleTo } from "./access.js";
import type { ManagedWorktrees, ManagedWorktreesOptions, WorktreeInfo } from "./api.js";
import { changesOf } from "./changes.js";
import type { Context } from "./context.js";
import { toInfo } from "./describe.js";
import { Ledger } from "./ledger.js";
import { createWorktree } from "./lifecycle/create.js";
import { reconcile } from "./lifecycle/reconcile.js";
import { releaseWorktree } from "./lifecycle/release.js";
import { restartClock } from "./lifecycle/renew.js";
import { withSubject } from "./review/hold.js";
import { scan } from "./review/scan.js";
import { resolveSettings } from "./settings.js";

/** Any number of instances, in any processes, can share one state directory. */
export function createManagedWorktrees(options: ManagedWorktreesOptions): ManagedWorktrees {
  const { pool, reference, now = Date.now } = options;
  let committer: ReturnType<typeof hostCommitter> | undefined;
  const context: Context = {
    pool,
    reference,
    now,
    ledger: new Ledger(resolve(options.stateDir)),
    settings: resolveSettings(options),
    hostCommitter: () => (committer ??= hostCommitter().catch(() => undefined)),
  };

  const running = new Set<Promise<unknown>>();
  let isClosed = false;

  async function track<T>(start: () => Promise<T>): Promise<T> {
    if (isClosed) {
      throw new TreeleaseError("resource_invalid", "These managed worktrees are closed.", { hint: "Open them again." });
    }
    const call = Promise.resolve().then(start);
    running.add(call);
    try {
      return await call;
    } catch (error) {
      throw toTreeleaseError(error);
    } finally {
      running.delete(call);
    }
  }

  async function close(): Promise<void> {
    isClosed = true;
    await Promise.allSettled(running);
  }

  return {
    create: (request) => track(() => createWorktree(context, request)),
    resume: (request) => track(() => restartClock(context, request, "resume")),
    renew: (request) => track(() => restartClock(context, request, "renew")),
    release: (request) => track(() => releaseWorktree(context, request)),
    changes: (request) => track(() => changesOf(context, request)),
    list: (request) => track(() => list(context, request?.authority)),
    reconcile: (request) => track(() => reconcile(context, request?.signal)),
    findings: {
      name: "worktrees",
      scan: (request) => track(() => scan(context, request)),
      withSubject: ({ id }, request, use) => track(() => withSubject(context, id, request, use)),
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

async function list(context: Context, reader: Parameters<typeof visibleTo>[1]): Promise<WorktreeInfo[]> {
  const records = await visibleTo(context, reader, [...(await context.ledger.list()).records.values()]);
  const nowMs = context.now();
  return records.sort((a, b) => (a.createdAt < b.createdAt ? -1 : 1)).map((record) => toInfo(record, nowMs));
}
