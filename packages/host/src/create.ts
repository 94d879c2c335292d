import { type ConfigProblem, toTreeleaseError } from "@treelease/resource-contract";
import { assertSupportedPlatform, makePrivateDir } from "@treelease/system";
import type { Host, HostOptions, Injectables } from "./api.js";
import { isObject } from "./bindings.js";
import { forCallerIn } from "./caller.js";
import { configError, diagnosticsOf } from "./config/diagnostics.js";
import { loadConfig } from "./config/load.js";
import { findInjectableProblems, writtenPartOf } from "./config/options.js";
import type { ConfigLocation } from "./config/types.js";
import { HostContext } from "./context.js";
import { hostOf } from "./host.js";
import { fromWorkingDir, stateDirIn } from "./paths.js";
import { locateStateDir, makeStateDirPrivate } from "./state-dir.js";

/** A host from a config object. A bad one fails at once, with every problem, and makes nothing. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  assertSupportedPlatform();
  const notObject = {
    path: [],
    code: "invalid_value",
    message: "it is not an object",
    hint: "Pass the config itself.",
  };
  refuse(isObject(options as unknown) ? findInjectableProblems(options) : [notObject]);
  const { env = process.env, background = true } = options;
  const configDir = fromWorkingDir(options.configDir);
  const stateDir = await locateStateDir(stateDirIn(options, configDir, env));
  const [{ validateConfig }, { findShapeProblems }] = await Promise.all([
    import("./config/validate.js"),
    import("./config/shape.js"),
  ]);
  const written = writtenPartOf(options);
  // A misshapen config cannot be wired up, but its providers still have their say on it.
  const config = findShapeProblems(written).length === 0 ? options : { providers: options.providers, env };
  const context = new HostContext({ config, stateDir, configDir });
  try {
    refuse((await validateConfig(written, { stateDir: stateDir.path, configDir, env }, context.providers)).problems);
    if (stateDir.refusal) throw stateDir.refusal;
    await (stateDir.exists ? makeStateDirPrivate(stateDir) : makePrivateDir(stateDir.path));
  } catch (error) {
    await context.providers.close();
    throw toTreeleaseError(error);
  }
  return hostOf(context, { background });
}

export interface OpenHostOptions extends ConfigLocation, Omit<Injectables, "configDir"> {
  /** False opens sooner, without looking for a repository or its file. That host lists, finishes and cleans up only. */
  acquires?: boolean | undefined;
}

/** The command line's host: the operator's config file, the repository's own, or none. `background` defaults to false. */
export async function openHost(options: OpenHostOptions = {}): Promise<Host> {
  assertSupportedPlatform();
  const { configFile, stateDir, cwd, acquires = true, ...injectables } = options;
  refuse(findInjectableProblems(options));
  const setup = await loadConfig({ configFile, stateDir, cwd }, options.env ?? process.env, acquires);
  await makeStateDirPrivate(setup.stateDir);
  const { background = false } = options;
  const context = new HostContext({ ...setup, config: { ...setup.config, ...injectables }, isShortLived: !background });
  return forCallerIn(fromWorkingDir(cwd), hostOf(context, { background }), context);
}

function refuse(problems: readonly ConfigProblem[]): void {
  if (problems.length > 0) throw configError(diagnosticsOf(problems, undefined));
}
