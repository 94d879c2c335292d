import { type ConfigProblem, type LooseEnv, TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { DEFAULT_NAME, declaredBindings, type Refusal } from "../bindings.js";
import type { HostSetup } from "../context.js";
import { realPathOf } from "../paths.js";
import { checkoutOf, gitBinding } from "./checkouts.js";
import { configError, diagnosticsOf, formatPath } from "./diagnostics.js";
import type { ConfigFile } from "./file.js";
import { bindingsIn, fillBinding, findSensitive, type Use } from "./limits.js";
import { type Found, findOperatorConfig } from "./operator.js";
import { fileOf, findOwnCheckout, findRepositoryFiles, isImplicit, type RepositoryFile } from "./served.js";
import { isTrusted } from "./trust.js";
import type { BindingConfig, ConfigLocation, HostConfig } from "./types.js";
import { SoundConfigs } from "./verdicts.js";

type Refusals = Map<BindingConfig, Refusal>;

/**
 * The command line's config: the operator's, filled in by each repository's own. A fault of the operator's throws.
 * A fault of a repository's refuses only its bindings, so that listing and cleanup work from anywhere.
 */
export async function loadConfig(location: ConfigLocation, env: LooseEnv, acquires: boolean): Promise<HostSetup> {
  const found = await findOperatorConfig(location, env);
  const refusal = found.file && (await refusalOf(found, found.file));
  if (refusal) throw refusal;
  const config: HostConfig = found.file?.value ?? {};
  const { stateDir, place, cwd } = found;
  const operators = { config, stateDir, configDir: place.configDir };
  if (!acquires) return { ...operators, acquires, implicitCheckout: isImplicit(config) ? cwd : undefined };
  const refusals: Refusals = new Map();
  const implicit = isImplicit(config) ? await bindOwnRepository(found, config, refusals) : undefined;
  const repositories = implicit?.repositories ?? (await findRepositoryFiles(found, config));
  for (const repository of repositories) await fillIn(found, config, repository, refusals);
  const files = [found.file, ...repositories.map(({ file }) => file)].flatMap((file) => file?.path ?? []);
  return { ...operators, refusals, files, implicitCheckout: implicit?.checkout };
}

async function bindOwnRepository(
  found: Found,
  config: HostConfig,
  refusals: Refusals,
): Promise<{ checkout: string; repositories: RepositoryFile[] }> {
  let checkout: string;
  try {
    checkout = await findOwnCheckout(found, config);
  } catch (error) {
    const binding = {};
    config.bindings = { [DEFAULT_NAME]: binding };
    refusals.set(binding, { error: toTreeleaseError(error), isForSandbox: false });
    return { checkout: found.cwd, repositories: [] };
  }
  const repository = await fileOf(found, checkout);
  const names = [DEFAULT_NAME, ...Object.keys(bindingsIn(repository?.file.value))];
  config.bindings = Object.fromEntries(names.map((name) => [name, gitBinding({ checkout })]));
  return { checkout, repositories: repository ? [repository] : [] };
}

async function fillIn(found: Found, config: HostConfig, repository: RepositoryFile, refusals: Refusals): Promise<void> {
  const { checkout, file } = repository;
  const { configDir, env } = found.place;
  const always = (await refusalOf(found, file, checkout)) ?? (await distrustOf(found, file, { sandboxed: false }));
  const error = always ?? (await distrustOf(found, file, { sandboxed: true }));
  const additions = new Map(Object.entries(bindingsIn(file.value)));
  for (const { name, binding } of declaredBindings(config)) {
    const named = checkoutOf(binding, configDir, env);
    if (named === undefined || (await realPathOf(named).catch(() => named)) !== checkout) continue;
    const addition = additions.get(name);
    if (error) refusals.set(binding, { error, isForSandbox: !always });
    if (addition && !always) Object.assign(binding, fillBinding(binding, addition));
  }
}

async function refusalOf(found: Found, file: ConfigFile, checkout?: string): Promise<TreeleaseError | undefined> {
  const check = async (): Promise<ConfigProblem[] | undefined> => {
    const { problems, deferred } = await (await import("./check-file.js")).checkFile(file, found.place, checkout);
    // A provider that could not be asked has found nothing sound.
    return problems.length === 0 && deferred.some(({ code }) => code === "provider_unavailable") ? undefined : problems;
  };
  const problems = await new SoundConfigs(found.stateDir).check(file.path, [file.text, checkout], check);
  return problems.length > 0 ? configError(diagnosticsOf(problems, file.path)) : undefined;
}

export async function distrustOf({ place }: Found, file: ConfigFile, use: Use): Promise<TreeleaseError | undefined> {
  const sensitive = findSensitive(file.value ?? {}, use);
  if (sensitive.length === 0 || (await isTrusted(place.stateDir, file))) return undefined;
  const names = [...new Set(sensitive.map(({ path }) => formatPath(path.slice(-1))))].join(", ");
  return new TreeleaseError("resource_invalid", `${file.path} sets ${names}, and is not trusted as it is now.`, {
    hint: "Read it, then run treelease trust.",
    reason: "untrusted",
  });
}
