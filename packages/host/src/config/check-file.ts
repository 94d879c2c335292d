import { isObject } from "../bindings.js";
import { GIT } from "../providers/registry.js";
import type { ConfigFile } from "./file.js";
import { bindingsIn, findForbidden } from "./limits.js";
import { findSyntaxProblems } from "./syntax.js";
import { type Place, type Verdict, validateConfig } from "./validate.js";

/** Checks the operator's file or, given its `checkout`, a repository's. */
export async function checkFile(file: ConfigFile, place: Place, checkout?: string): Promise<Verdict> {
  const syntax = findSyntaxProblems(file);
  const { value } = file;
  if (!value || syntax.some(({ code }) => code === "syntax")) return { problems: syntax, deferred: [], warnings: [] };
  const verdict = await (checkout === undefined
    ? validateConfig(value, place)
    : checkRepository(value, place, checkout));
  return { ...verdict, problems: [...syntax, ...verdict.problems] };
}

async function checkRepository(written: Record<string, unknown>, place: Place, checkout: string): Promise<Verdict> {
  const forbidden = findForbidden(written, checkout);
  // What is forbidden is dropped before the rest is checked: checking a provider would start it.
  const dropped = new Set(forbidden.flatMap(({ path }) => (path.length === 1 ? path : [])));
  const allowed = Object.fromEntries(Object.entries(written).filter(([field]) => !dropped.has(field)));
  if (isObject(written.bindings)) {
    const bindings = Object.entries(bindingsIn(written));
    allowed.bindings = Object.fromEntries(bindings.map(([name, binding]) => [name, completed(binding, checkout)]));
  }
  const { problems, deferred, warnings } = await validateConfig(allowed, place);
  return {
    problems: [...forbidden, ...problems],
    deferred: deferred.filter(({ code }) => code !== "no_pool"),
    warnings,
  };
}

/** A repository need not name the provider or the checkout, as it has no choice of either. */
function completed(binding: unknown, checkout: string): unknown {
  if (!isObject(binding)) return binding;
  const resource = binding.resource ?? {};
  const config = isObject(resource) ? (resource.config ?? {}) : undefined;
  if (!isObject(resource) || !isObject(config)) return binding;
  return { ...binding, resource: { ...resource, provider: GIT, config: { ...config, checkout } } };
}
