import { basename } from "node:path";
import {
  type Env,
  filterEnv,
  isReservedEnvName,
  type LooseEnv,
  TreeleaseError,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import { digestOf } from "@treelease/system";
import type { BindOptions } from "./api.js";
import type { BindingConfig, HostConfig, ResourceConfig } from "./config/types.js";

export const DEFAULT_NAME = "default";

export interface DeclaredBinding {
  path: string[];
  /** Absent at the top level. */
  scopeId: string | undefined;
  name: string;
  binding: BindingConfig;
}

export interface Refusal {
  error: TreeleaseError;
  /** The binding can still be used without a sandbox. */
  isForSandbox: boolean;
}

export interface BoundBinding {
  binding: BindingConfig;
  /** A request can add a sandbox, and never takes the binding's away. */
  sandboxed: boolean;
}

export interface BindingsSetup {
  config: Pick<HostConfig, "bindings" | "scopes" | "reference">;
  /** Set when no operator wrote the bindings: they serve this repository, with the caller's own environment. */
  implicitCheckout?: string | undefined;
  /** False when the repositories' files were not read, so that no binding is whole. */
  acquires?: boolean | undefined;
  /** Bindings that cannot be used, such as those that an untrusted repository file adds to. */
  refusals?: ReadonlyMap<BindingConfig, Refusal> | undefined;
}

/** Every binding, once, where it is written. It also takes a config that has not been checked. */
export function declaredBindings(config: Pick<HostConfig, "bindings" | "scopes">): DeclaredBinding[] {
  const under = (bindings: HostConfig["bindings"], scopeId?: string): DeclaredBinding[] =>
    Object.entries(bindings ?? {})
      .filter(([, binding]) => isObject(binding))
      .map(([name, binding]) => {
        const path = scopeId === undefined ? ["bindings", name] : ["scopes", scopeId, "bindings", name];
        return { path, scopeId, name, binding };
      });
  const scopes = Object.entries(config.scopes ?? {});
  return [...under(config.bindings), ...scopes.flatMap(([scopeId, scope]) => under(scope?.bindings, scopeId))];
}

/** The variables that hold the passwords of reference source. Only its transport may have them. */
export function secretNamesOf(config: Pick<HostConfig, "reference">): string[] {
  return Object.values(config.reference?.credentials ?? {}).map((credential) => credential?.passwordEnv);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Which binding an owner gets, and which of the host's variables go with it. */
export class Bindings {
  readonly declared: DeclaredBinding[];
  readonly secretNames: string[];
  readonly inheritsEnv: boolean;
  readonly #setup: BindingsSetup;
  readonly #env: LooseEnv;

  constructor(setup: BindingsSetup, env: LooseEnv) {
    const { config, implicitCheckout: checkout } = setup;
    this.declared = declaredBindings(config);
    this.secretNames = secretNamesOf(config);
    this.inheritsEnv = checkout !== undefined;
    this.#setup = setup;
    this.#env = env;
  }

  /** Two repositories can each have a work `issue-12`, so each is a scope of its own. */
  get defaultScopeId(): string {
    const checkout = this.#setup.implicitCheckout;
    return checkout === undefined ? DEFAULT_NAME : `${basename(checkout)}-${digestOf(checkout, 6)}`;
  }

  /** A missing `default` is a binding without a resource. Any other missing name is a mistake. */
  find(scopeId: string, { binding: name = DEFAULT_NAME, sandbox }: BindOptions): BoundBinding {
    if (this.#setup.acquires === false) {
      const hint = "Open it without acquires: false.";
      throw new TreeleaseError("resource_invalid", "This host was opened to acquire nothing.", { hint });
    }
    const { bindings, scopes } = this.#setup.config;
    const binding = own(own(scopes, scopeId)?.bindings, name) ?? own(bindings, name);
    const refusal = binding && this.#setup.refusals?.get(binding);
    const sandboxed = Boolean(sandbox || binding?.executor?.sandbox);
    if (refusal && (sandboxed || !refusal.isForSandbox)) throw refusal.error;
    if (binding || name === DEFAULT_NAME) return { binding: binding ?? {}, sandboxed };
    throw new TreeleaseError("resource_unavailable", `There is no binding named ${JSON.stringify(name)}.`, {
      hint: "Declare it under bindings, or under the scope's bindings.",
      permanent: true,
      reason: "no_binding",
    });
  }

  /** The names that a scope can bind. */
  namesIn(scopeId: string): string[] {
    const visible = this.declared.filter((entry) => entry.scopeId === undefined || entry.scopeId === scopeId);
    return [...new Set(visible.map(({ name }) => name))];
  }

  hostEnvOf(resource: Pick<ResourceConfig, "passEnv">): Env {
    if (!this.inheritsEnv) return this.pick(resource.passEnv);
    return filterEnv(
      withoutGitRepositoryEnv(this.#env),
      (name) => !isReservedEnvName(name) && !this.secretNames.includes(name),
    );
  }

  /** For cleanup: all that any binding grants this provider. Each lease takes the names that it was granted. */
  hostEnvFor(provider: string): Env {
    const resources = this.declared.map(({ binding }) => binding.resource);
    return this.hostEnvOf({
      passEnv: resources.flatMap((resource) => (resource?.provider === provider ? (resource.passEnv ?? []) : [])),
    });
  }

  pick(names: readonly string[] = []): Env {
    return Object.fromEntries(
      names.flatMap((name) => (typeof this.#env[name] === "string" ? [[name, this.#env[name]]] : [])),
    );
  }
}

// An id such as `constructor` must not find what every object inherits.
function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}
