import { gitSettingsEnv, gitSettingsOf, type LooseEnv, mergeEnv } from "./env.js";
import { isTreeleaseError, throwIfAborted, toTreeleaseError } from "./errors.js";
import { checkOwner, type ResourceOwner } from "./owner.js";
import type { ResourceBinding, ResourceProvider } from "./provider.js";
import type { Resource, ResourceBroker } from "./resource.js";

/**
 * Binds a provider to one owner and one config. The broker copies only a request's own fields,
 * so an executor cannot act for another owner or loosen its binding.
 */
export function bindResources(
  provider: ResourceProvider,
  owner: ResourceOwner,
  config: unknown,
  options: Omit<ResourceBinding, "config"> = {},
): ResourceBroker {
  const bound = { ...options, config, owner: checkOwner(owner) };
  return Object.freeze<ResourceBroker>({
    acquire: ({ mode, params, log, signal, baseEnv } = {}) =>
      deliver(() => provider.acquire({ ...bound, mode: mode || undefined, params, log, signal }), signal, baseEnv),
    lookup: (ref, { signal, baseEnv } = {}) =>
      deliver(() => provider.lookup({ ...bound, ref, signal }), signal, baseEnv),
  });
}

async function deliver(
  call: () => Promise<Resource>,
  signal: AbortSignal | undefined,
  baseEnv: LooseEnv = process.env,
): Promise<Resource> {
  throwIfAborted(signal);
  try {
    const resource = await call();
    return { ...resource, env: layerOver(baseEnv, resource) };
  } catch (error) {
    if (isTreeleaseError(error) && error.resource) error.resource.env = layerOver(baseEnv, error.resource);
    throw toTreeleaseError(error);
  }
}

// A plain `{ ...baseEnv, ...env }` replaces GIT_CONFIG_COUNT, so the layer must repeat the base's settings.
function layerOver(baseEnv: LooseEnv, { env }: Resource): Resource["env"] {
  return env.GIT_CONFIG_COUNT === undefined ? env : mergeEnv(gitSettingsEnv(gitSettingsOf(baseEnv)), env);
}
