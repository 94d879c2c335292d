import { type ConfigProblem, isTreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { isInside, mapConcurrently } from "@treelease/system";
import type { HostOptions } from "../api.js";
import { type DeclaredBinding, declaredBindings, isObject, secretNamesOf } from "../bindings.js";
import { realPathOf, resolvePath } from "../paths.js";
import { GIT, Providers, type ProvidersOptions } from "../providers/registry.js";
import { formatPath } from "./diagnostics.js";
import { findEnvProblems } from "./env-names.js";
import { findShapeProblems } from "./shape.js";

export interface Verdict {
  /** Faults that keep a host from starting. */
  problems: ConfigProblem[];
  /** Faults that `config check` fails on, and that a host leaves to the acquisition that meets them. */
  deferred: ConfigProblem[];
  warnings: ConfigProblem[];
}

export type Place = Pick<ProvidersOptions, "stateDir" | "configDir" | "env">;

/**
 * Every problem of a config at once: each check takes what it can from a config that others refuse.
 * `given` are the host's own providers, where it has some that only code can give.
 */
export async function validateConfig(written: object, place: Place, given?: Providers): Promise<Verdict> {
  const config: HostOptions = written;
  const shape = findShapeProblems(written);
  const isSound = (...path: string[]): boolean =>
    !shape.some((problem) => problem.path.every((part, index) => index >= path.length || part === path[index]));
  const declared = Object.entries(config.providers ?? {}).filter(([type]) => isSound("providers", type));
  const providers = given ?? new Providers({ ...place, declared: Object.fromEntries(declared) });
  const bindings = declaredBindings(config);
  const secretNames = secretNamesOf(config);
  const env = bindings.flatMap((binding) => findEnvProblems(binding, secretNames));
  const pool = config.pool && isSound("pool") ? await findPoolProblems(config.pool.path, place) : [];
  const verdict: Verdict = { problems: [...shape, ...env, ...pool], deferred: [], warnings: [] };
  try {
    const usable = await checkProviders(providers, verdict);
    const known = new Set([...providers.types, ...Object.keys(config.providers ?? {})]);
    const asked = await mapConcurrently(bindings, 8, async (binding) => {
      const type: unknown = binding.binding.resource?.provider;
      if (typeof type !== "string" || (known.has(type) && !usable.has(type))) return {};
      return known.has(type)
        ? checkResource(binding, providers, config)
        : { problems: [unknownProvider(binding, known)] };
    });
    for (const kind of ["problems", "deferred", "warnings"] as const) {
      verdict[kind] = verdict[kind].concat(asked.flatMap((found: Partial<Verdict>) => found[kind] ?? []));
    }
  } finally {
    if (!given) await providers.close();
  }
  return verdict;
}

/** Loads each provider, and returns the types that can be asked. */
async function checkProviders(providers: Providers, verdict: Verdict): Promise<Set<string>> {
  for (const type of providers.refusedTypes) {
    const message = type === GIT ? "is the name of the built-in provider" : "is not a name for a provider";
    const hint = "Give it a name of its own, of letters, digits, dots, dashes and underscores.";
    verdict.problems.push({ path: ["providers", type], code: "invalid_value", message, hint });
  }
  const usable = new Set<string>();
  for (const type of providers.types) {
    try {
      await providers.get(type);
      usable.add(type);
    } catch (error) {
      const kind = isTreeleaseError(error, "resource_invalid") ? "problems" : "deferred";
      verdict[kind].push(unavailable(["providers", type], error));
    }
  }
  return usable;
}

async function checkResource(
  { path, scopeId, name, binding }: DeclaredBinding,
  providers: Providers,
  { pool }: HostOptions,
): Promise<Partial<Verdict>> {
  const { provider = GIT, config = {} } = binding.resource ?? {};
  const mode = typeof binding.executor?.mode === "string" ? binding.executor.mode : undefined;
  const at = [...path, "resource", "config"];
  if (!isObject(config)) return {};
  try {
    const request = { config, mode, sandboxed: Boolean(binding.executor?.sandbox) };
    const { problems = [], defaultMode } = (await (await providers.get(provider)).validate?.(request)) ?? {};
    const found = problems.map((problem) => ({ ...problem, path: [...at, ...problem.path] }));
    if (provider === GIT && config.pool === true && !pool) {
      const hint = "Make one with treelease pool init and set pool.path, or remove this field.";
      found.push({ path: [...at, "pool"], code: "no_pool", message: "needs a pool, and none is configured", hint });
    }
    // With no mode named anywhere, each request can still ask for one that a sandbox may have.
    const isDeferred = ({ code }: ConfigProblem): boolean =>
      code === "no_pool" || (code === "sandbox_workspace" && !mode && !defaultMode);
    const where = scopeId === undefined ? "at the top level" : `of scope ${formatPath([scopeId])}`;
    const overridden = {
      ...{ path: [...at, "mode"], code: "mode_overridden" },
      message: `never applies: binding ${formatPath([name])} ${where} names mode ${defaultMode}, but its executor asks for ${mode}`,
      hint: "Remove the resource's mode, or set the mode in executor.mode.",
    };
    const isOverridden =
      mode && defaultMode && mode !== defaultMode && !found.some(({ code }) => code === "invalid_mode");
    return {
      problems: found.filter((problem) => !isDeferred(problem)),
      deferred: found.filter(isDeferred),
      warnings: isOverridden ? [overridden] : [],
    };
  } catch (error) {
    return { deferred: [unavailable([...path, "resource", "provider"], error)] };
  }
}

async function findPoolProblems(path: string, { stateDir, configDir, env }: Place): Promise<ConfigProblem[]> {
  const pool = resolvePath(path, configDir, env);
  if (!isInside(stateDir, await realPathOf(pool).catch(() => pool))) return [];
  const hint = "Keep it elsewhere: a full or unmounted pool must not take the records with it.";
  return [{ path: ["stateDir"], code: "state_on_pool", message: "lies on the pool", hint }];
}

function unknownProvider({ path }: DeclaredBinding, known: ReadonlySet<string>): ConfigProblem {
  const hint = `Use one of ${[...known].join(", ")}, or declare it under providers.`;
  return { path: [...path, "resource", "provider"], code: "unknown_provider", message: "names no provider", hint };
}

function unavailable(path: string[], cause: unknown): ConfigProblem {
  const { message, hint } = toTreeleaseError(cause);
  return { path, code: "provider_unavailable", message: message.replace(/\.$/, ""), hint };
}
