import type { LooseEnv } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import { declaredBindings } from "../bindings.js";
import { realPathOf, resolvePath } from "../paths.js";
import { GIT } from "../providers/registry.js";
import type { BindingConfig, HostConfig, ResourceConfig } from "./types.js";

/** The real path of each checkout that a binding names, once. */
export async function checkoutsOf(
  config: Pick<HostConfig, "bindings" | "scopes">,
  configDir: string,
  env: LooseEnv,
): Promise<string[]> {
  const named = new Set(declaredBindings(config).flatMap(({ binding }) => checkoutOf(binding, configDir, env) ?? []));
  return [...new Set(await mapConcurrently([...named], 8, (path) => realPathOf(path).catch(() => path)))];
}

/** The absolute path of a git binding's checkout. */
export function checkoutOf({ resource }: BindingConfig, configDir: string, env: LooseEnv): string | undefined {
  const checkout = resource?.provider === GIT ? resource.config?.checkout : undefined;
  return typeof checkout === "string" ? resolvePath(checkout, configDir, env) : undefined;
}

/** The config as its provider gets it. The git provider resolves a relative checkout itself, but knows no `~`. */
export function providerConfigOf({ provider, config = {} }: ResourceConfig, env: LooseEnv): Record<string, unknown> {
  const { checkout } = config;
  const isUnderHome = provider === GIT && typeof checkout === "string" && checkout.startsWith("~/");
  return isUnderHome ? { ...config, checkout: resolvePath(checkout, "/", env) } : config;
}

export function gitBinding(config: Record<string, unknown>): BindingConfig {
  return { resource: { provider: GIT, config } };
}
