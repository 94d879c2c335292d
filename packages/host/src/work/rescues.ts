import { resolve } from "node:path";
import type { RescueInfo } from "@treelease/git-provider";
import { checkOwner, TreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently, randomId } from "@treelease/system";
import type { HostRescues, ListOptions, Workspace } from "../api.js";
import type { HostContext } from "../context.js";
import { byPrefix, notFound } from "../prefix.js";
import { GIT } from "../providers/registry.js";
import { namingOf } from "./attempt.js";
import { announceAcquired } from "./broker.js";
import { conclude } from "./finish.js";

export function rescuesOf(host: HostContext): HostRescues {
  const store = async () => (await host.providers.git.get()).rescues;

  async function find(id: string): Promise<RescueInfo> {
    const { rescues, damaged } = await (await store()).list();
    const ids = [...rescues, ...damaged].map((entry) => entry.id);
    const match = byPrefix("rescue", id, ids);
    const rescue = rescues.find((entry) => entry.id === match);
    if (rescue) return rescue;
    const bad = damaged.find((entry) => entry.id === match);
    if (!bad) throw notFound("rescue", id, "treelease rescue list");
    throw new TreeleaseError("resource_unavailable", bad.message, { hint: bad.hint, permanent: true });
  }

  async function restore(id: string, options: Parameters<HostRescues["restore"]>[1] = {}): Promise<Workspace> {
    const startedAt = performance.now();
    const { workId = randomId(12), executionId = randomId(12), log, signal } = options;
    const rescue = await find(id);
    const owner = checkOwner({ scopeId: rescue.owner.scopeId, workId, executionId });
    const { entry, isNew } = await host.journal.begin(owner, { kind: "acquire", provider: GIT, ...namingOf(options) });
    try {
      const request = { owner, judge: host.judge, hostEnv: host.bindings.hostEnvFor(GIT), log, signal };
      const resource = await (await store()).restore(rescue.id, request);
      await host.journal.note(owner, entry, resource);
      announceAcquired(host, { owner, provider: GIT, resource, startedAt });
      return { ...resource, owner };
    } catch (error) {
      if (isNew) await conclude(host, owner, { execution: "failed", only: entry });
      throw error;
    }
  }

  async function dropOlderThan(ageSeconds: number): Promise<RescueInfo[]> {
    if (typeof ageSeconds !== "number" || !(ageSeconds >= 0)) {
      throw new TreeleaseError("resource_invalid", "The age is not a time.", { hint: "Give seconds, 0 or more." });
    }
    const rescues = await store();
    const latest = host.now() - ageSeconds * 1000;
    const old = (await rescues.list()).rescues.filter(({ createdAt }) => Date.parse(createdAt) <= latest);
    return mapConcurrently(old, 1, ({ id }) => rescues.drop(id));
  }

  const { calls } = host;
  const list: HostRescues["list"] = (options) =>
    calls.track(async () => {
      const { rescues, damaged } = await (await store()).list();
      for (const record of damaged) options?.onDamaged?.(record);
      return rescues;
    });
  const methods: Pick<HostRescues, keyof HostRescues> = {
    list,
    restore: (id, options) => calls.track(() => restore(id, options)),
    export: (id, toDir) => calls.track(async () => (await store()).export((await find(id)).id, resolve(toDir))),
    drop: (id) => calls.track(async () => (await store()).drop((await find(id)).id)),
    dropOlderThan: (ageSeconds) => calls.track(() => dropOlderThan(ageSeconds)),
  };
  return Object.assign((options?: ListOptions) => list(options), methods);
}
