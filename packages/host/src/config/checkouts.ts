import type { LooseEnv } from "@treelease/resource-contract";
import { resolvePath } from "../paths.js";
import { GIT } from "../providers/registry.js";
import type { BindingConfig } from "./types.js";

/** The absolute path of a git binding's checkout. */
export function checkoutOf({ resource }: BindingConfig, configDir: string, env: LooseEnv): string | undefined {
  const checkout = resource?.provider === GIT ? resource.config?.checkout : undefined;
  return typeof checkout === "string" ? resolvePath(checkout, configDir, env) : undefined;
}

export function gitBinding(config: Record<string, unknown>): BindingConfig {
  return { resource: { provider: GIT, config } };
}
