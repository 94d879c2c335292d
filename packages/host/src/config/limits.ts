import { resolve } from "node:path";
import type { ConfigProblem } from "@treelease/resource-contract";
import { declaredBindings, isObject } from "../bindings.js";
import { GIT } from "../providers/registry.js";
import type { Path } from "./diagnostics.js";
import type { BindingConfig } from "./types.js";

type Rules = Record<string, (value: unknown, use: Use) => boolean>;

export interface Use {
  sandboxed: boolean;
}

const MAX_UNTRUSTED_SPARES = 4;

const always = (): boolean => true;

/** What a repository may set before it is trusted. A field that is not here, also one added later, needs trust. */
const HARMLESS: Record<"config" | "executor", Rules> = {
  config: {
    ...{ checkout: always, baseBranch: always, sparse: always, ports: always },
    ...{ setupWhen: always, setupTimeoutSeconds: always, retainFailedSeconds: always, sign: always },
    onUnsaved: (policy) => policy !== "discard",
    // It does no more than `.worktreeinclude`, and like that it does not get to choose what a sandbox sees.
    copy: (_paths, { sandboxed }) => !sandboxed,
    warm: (warm) => isObject(warm) && Number(warm.spares ?? 1) <= MAX_UNTRUSTED_SPARES,
    mode: (mode) => mode !== "shared",
    // A fixed name could be one of the user's own branches.
    branchTemplate: (template) => typeof template === "string" && template.includes("{work}"),
    remote: (name) => typeof name === "string" && /^\w[\w-]*$/.test(name),
    submodules: (isOn) => isOn === false,
    worktreeInclude: (isOn) => isOn === false,
    dotenv: (isOn) => isOn === false,
  },
  executor: {
    mode: (mode) => mode !== "shared",
    sandbox: (sandbox) => typeof sandbox === "boolean",
    timeoutSeconds: always,
  },
};

const OPERATORS_OWN = ["stateDir", "scopes", "providers", "maintenance", "pool", "reference", "worktrees"];

/** What a repository's file may never set, trusted or not. */
export function findForbidden(written: Record<string, unknown>, checkout: string): ConfigProblem[] {
  const paths: Path[] = OPERATORS_OWN.filter((field) => field in written).map((field) => [field]);
  for (const { path, binding } of declaredBindings({ bindings: bindingsIn(written) })) {
    const { resource, executor } = binding;
    const named: unknown = resource?.config?.checkout ?? ".";
    const forbid = (isSet: boolean, ...at: string[]): unknown => isSet && paths.push([...path, ...at]);
    forbid(resource === null, "resource");
    forbid((resource?.provider ?? GIT) !== GIT, "resource", "provider");
    forbid(resource?.passEnv !== undefined, "resource", "passEnv");
    forbid(executor?.passEnv !== undefined, "executor", "passEnv");
    forbid(resource?.config?.pool !== undefined, "resource", "config", "pool");
    forbid(typeof named !== "string" || resolve(checkout, named) !== checkout, "resource", "config", "checkout");
  }
  const hint = "Remove it, or move it to the operator's config (--config, or the XDG config folder).";
  return paths.map((path) => ({ path, code: "operator_only", message: "is not for a repository to set", hint }));
}

/** The settings that run commands, reach the user's files or environment, or loosen a safeguard. */
export function findSensitive(written: Record<string, unknown>, use: Use): { path: Path; value: unknown }[] {
  const among = (fields: object | undefined, rules: Rules, path: Path) =>
    Object.entries(fields ?? {})
      .filter(([field, value]) => !(Object.hasOwn(rules, field) && rules[field]?.(value, use)))
      .map(([field, value]) => ({ path: [...path, field], value }));
  return declaredBindings({ bindings: bindingsIn(written) }).flatMap(({ path, binding }) => [
    ...among(binding.resource?.config, HARMLESS.config, [...path, "resource", "config"]),
    ...among(binding.executor, HARMLESS.executor, [...path, "executor"]),
  ]);
}

/** The repository fills in what the operator left open, and changes nothing that the operator set. */
export function fillBinding(operators: BindingConfig, repositorys: BindingConfig): BindingConfig {
  const config = operators.resource?.config;
  // An executor's mode would win over the one that the operator gave the resource.
  const mode = config?.mode === undefined ? {} : { mode: undefined };
  return {
    resource: { provider: GIT, ...operators.resource, config: { ...repositorys.resource?.config, ...config } },
    executor: { ...repositorys.executor, ...mode, ...operators.executor },
  };
}

export function bindingsIn(written: Record<string, unknown> | undefined): Record<string, BindingConfig> {
  return isObject(written?.bindings) ? (written.bindings as Record<string, BindingConfig>) : {};
}
