import type { WarmResult } from "@treelease/git-provider";
import { mapConcurrently } from "@treelease/system";
import type { WarmOptions } from "../api.js";
import { providerConfigOf } from "../config/checkouts.js";
import type { HostContext } from "../context.js";
import { GIT } from "../providers/registry.js";
import { defaultModeOf } from "./attempt.js";

export async function warm(host: HostContext, options: WarmOptions = {}): Promise<WarmResult[]> {
  const { bindings } = host;
  const named = Object.keys(host.setup.config.scopes ?? {});
  const scopeIds =
    options.scopeId === undefined ? [...new Set([bindings.defaultScopeId, ...named])] : [options.scopeId];
  const wanted = scopeIds.flatMap((scopeId) =>
    bindings
      .namesIn(scopeId)
      .map((binding) => ({ scopeId, ...bindings.find(scopeId, { binding, sandbox: options.sandbox }) })),
  );
  const git = await host.providers.git.get();
  const results = await mapConcurrently(wanted, 1, async ({ scopeId, binding, sandboxed }) => {
    if (binding.resource?.provider !== GIT) return [];
    const mode = options.mode ?? defaultModeOf(binding, sandboxed);
    return git.warm({
      ...{ scopeId, sandboxed, judge: host.judge, log: options.log, signal: options.signal },
      config: providerConfigOf(binding.resource, host.env),
      hostEnv: bindings.hostEnvOf(binding.resource),
      mode: mode === "shared" ? undefined : mode,
    });
  });
  return results.flat();
}
