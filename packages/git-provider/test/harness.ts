import { createRepository } from "@treelease/fixtures";
import { onTestFinished } from "vitest";
import { createGitProvider } from "../src/index.js";

export const DAY_MS = 86_400_000;

export function ownerOf(workId = "w1", executionId = "e1", scopeId = "s") {
  return { scopeId, workId, executionId };
}

/** A repository, a provider on it, and a runtime's record of owners. The clock is the real one plus `advance`. */
export async function setUp({
  config = {},
  repository = {},
  provider: providerOptions = {},
  repo: given = undefined,
} = {}) {
  const repo = given ?? (await createRepository(repository));
  const statuses = new Map();
  const keyOf = ({ scopeId, workId, executionId }) => JSON.stringify([scopeId, workId, executionId]);
  const judge = { statusId: "test", status: async (owner) => statuses.get(keyOf(owner)) };
  const events = [];
  let offsetMs = 0;
  let output = "";
  const start = () => {
    const now = () => Date.now() + offsetMs;
    const provider = createGitProvider({
      stateDir: repo.stateDir,
      now,
      onEvent: (event) => events.push(event),
      ...providerOptions,
    });
    onTestFinished(() => provider.close());
    return provider;
  };
  // Refills wait for a quiet hour, so that no test races one by accident.
  const configWith = (more = {}) => ({
    checkout: repo.checkout,
    ...config,
    ...more,
    warm: { idleSeconds: 3600, ...config.warm, ...more.warm },
  });

  const world = {
    ...repo,
    provider: start(),
    judge,
    events,
    configWith,
    log: () => output,
    advance(durationMs) {
      offsetMs += durationMs;
    },
    /** A second instance on the same state directory. */
    restart() {
      world.provider = start();
    },
    setStatus(owner, execution, work = "running", excluded = true) {
      if (execution === undefined) statuses.delete(keyOf(owner));
      else statuses.set(keyOf(owner), { execution, work, excluded });
    },
    acquire(mode, { owner = ownerOf(), config: more = {}, ...rest } = {}) {
      world.setStatus(owner, "running", "running", false);
      const log = (text) => {
        output += text;
      };
      return world.provider.acquire({ owner, mode, config: configWith(more), judge, log, ...rest });
    },
    /** Ends an owner and returns the fate of its one lease. */
    async finish(owner = ownerOf(), execution = "completed", work = execution) {
      world.setStatus(owner, execution, work);
      return (await world.provider.reconcile({ ...judge, owner })).leases[0];
    },
    warm: (mode = "fresh", more = {}, rest = {}) =>
      world.provider.warm({ scopeId: "s", mode, config: configWith(more), ...rest }),
    reconcile: async (options = {}) => (await world.provider.reconcile({ ...judge, ...options })).leases,
    sweep: (options = {}) => world.provider.sweep({ ...judge, ...options }),
    leases: async () => (await world.provider.list()).leases,
  };
  return world;
}
