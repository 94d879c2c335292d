import type { LooseEnv } from "@treelease/resource-contract";
import { resolvePath } from "../paths.js";
import { GIT } from "../providers/registry.js";
import type { BindingConfig, ResourceConfig } from "./types.js";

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
