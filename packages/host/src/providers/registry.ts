import { join } from "node:path";
import type { GitProvider, GitProviderOptions } from "@treelease/git-provider";
import {
  isTreeleaseError,
  type LooseEnv,
  messageOf,
  type ProviderContext,
  type ResourceProvider,
  TreeleaseError,
} from "@treelease/resource-contract";
import { allFinished, isRecordId } from "@treelease/system";
import type { HostOptions } from "../api.js";
import { isObject } from "../bindings.js";
import { Lazy } from "../lazy.js";

export const GIT = "git";

export interface ProvidersOptions {
  stateDir: string;
  configDir: string;
  env: LooseEnv;
  declared: HostOptions["providers"];
  git?: Omit<GitProviderOptions, keyof ProviderContext> | undefined;
}

/** The built-in git provider and the declared ones, each loaded by its first use. */
export class Providers {
  readonly git: Lazy<GitProvider>;
  readonly refusedTypes: string[] = [];
  readonly #byType = new Map<string, Lazy<ResourceProvider>>();
  readonly #failures = new Map<string, TreeleaseError>();

  constructor({ stateDir, configDir, env, declared, git }: ProvidersOptions) {
    const contextOf = (type: string): ProviderContext => ({ stateDir: join(stateDir, "resources", type), configDir });
    this.git = new Lazy(async () => {
      const { createGitProvider } = await import("@treelease/git-provider");
      return createGitProvider({ ...git, ...contextOf(GIT) });
    });
    this.#byType.set(GIT, this.git);
    for (const [type, source] of Object.entries(declared ?? {})) {
      // A type names a folder of the state directory.
      if (type === GIT || !isRecordId(type)) {
        this.refusedTypes.push(type);
        continue;
      }
      const load = async (): Promise<ResourceProvider> => {
        if (typeof source === "function") return source(contextOf(type));
        if (isProvider(source)) return source;
        const { connectInstalled } = await import("./installed.js");
        return connectInstalled(type, source, { context: contextOf(type), configDir, env });
      };
      this.#byType.set(type, new Lazy(load));
    }
  }

  get types(): string[] {
    return [...this.#byType.keys()];
  }

  async get(type: string): Promise<ResourceProvider> {
    try {
      const provider = await this.#byType.get(type)?.get();
      if (!isProvider(provider)) throw new Error("it lacks acquire, lookup or reconcile.");
      this.#failures.delete(type);
      return provider;
    } catch (cause) {
      const failure = isTreeleaseError(cause, "resource_invalid")
        ? cause
        : new TreeleaseError("resource_unavailable", `The provider ${type} could not be loaded: ${messageOf(cause)}`, {
            hint: `Mend providers.${type}. It is loaded again on its next use.`,
            reason: "provider_unavailable",
            cause,
          });
      this.#failures.set(type, failure);
      throw failure;
    }
  }

  /** Throws what the last attempt to load it threw, and tries again for the next caller. */
  assertAvailable(type: string): void {
    const failure = this.#failures.get(type);
    if (!failure) return;
    this.get(type).catch(() => {});
    throw failure;
  }

  async settled(): Promise<void> {
    await allFinished([...this.#byType.values()].map((lazy) => lazy.ifMade((provider) => provider?.settled?.())));
  }

  async close(): Promise<void> {
    await allFinished([...this.#byType.values()].map((lazy) => lazy.ifMade((provider) => provider?.close?.())));
  }
}

export function isProvider(value: unknown): value is ResourceProvider {
  return isObject(value) && [value.acquire, value.lookup, value.reconcile].every((call) => typeof call === "function");
}
