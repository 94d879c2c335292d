import {
  bindResources,
  type Resource,
  type ResourceAcquisition,
  type ResourceBroker,
  type ResourceOwner,
  toTreeleaseError,
} from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import type { BoundBinding } from "../bindings.js";
import { providerConfigOf } from "../config/checkouts.js";
import type { HostContext } from "../context.js";
import type { LiveExecution } from "../journal/records.js";

export interface Attachment extends BoundBinding {
  owner: ResourceOwner;
  /** Runs before each acquisition, and gives the journal's entry for the owner, if the journal has it. */
  enter(provider: string): Promise<LiveExecution | undefined>;
}

/** The binding's provider, bound to one owner, with the journal and the events around each acquisition. */
export function brokerFor(host: HostContext, attachment: Attachment): ResourceBroker | undefined {
  const { owner, binding, sandboxed, enter } = attachment;
  const { resource: source, executor } = binding;
  if (!source) return undefined;
  const { provider } = source;
  host.providers.assertAvailable(provider);

  async function acquire(acquisition: ResourceAcquisition): Promise<Resource> {
    const startedAt = performance.now();
    let entry: LiveExecution | undefined;
    host.events.emit({ type: "acquiring", owner, provider });
    try {
      const [loaded, entered] = await allFinished([host.providers.get(provider), enter(provider)]);
      entry = entered;
      const resource = await loaded.acquire({ ...acquisition, mode: acquisition.mode ?? executor?.mode });
      if (entry) await host.journal.note(owner, entry, resource);
      announceAcquired(host, { owner, provider, resource, startedAt });
      return resource;
    } catch (cause) {
      const error = toTreeleaseError(cause);
      if (entry && error.resource) await host.journal.note(owner, entry, error.resource);
      const durationMs = performance.now() - startedAt;
      host.events.emit({ type: "refused", owner, provider, error: error.toJSON(), durationMs });
      throw error;
    }
  }

  return bindResources(
    {
      acquire: (acquisition) => host.calls.track(() => acquire(acquisition)),
      lookup: (lookup) => host.calls.track(async () => (await host.providers.get(provider)).lookup(lookup)),
      reconcile: async (request) => (await host.providers.get(provider)).reconcile(request),
    },
    owner,
    providerConfigOf(source, host.env),
    { hostEnv: host.bindings.hostEnvOf(source), sandboxed, judge: host.judge },
  );
}

export function announceAcquired(
  host: HostContext,
  acquired: { owner: ResourceOwner; provider: string; resource: Resource; startedAt: number },
): void {
  const { owner, provider, resource, startedAt } = acquired;
  const { ref, dir, summary, data } = resource;
  const durationMs = performance.now() - startedAt;
  host.events.emit({ type: "acquired", owner, provider, ref, dir, summary, data, durationMs });
}
