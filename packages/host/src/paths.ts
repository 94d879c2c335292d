import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { type LooseEnv, TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";

export function defaultStateDir(env: LooseEnv): string {
  return join(xdgDir(env, "XDG_STATE_HOME", ".local/state"), "treelease");
}

/** The state directory that a config names. One that is no path is left for the config's check to report. */
export function stateDirIn(config: { stateDir?: unknown } | undefined, configDir: string, env: LooseEnv): string {
  const path = config?.stateDir;
  return typeof path === "string" && /^[^\0]+$/.test(path) ? resolvePath(path, configDir, env) : defaultStateDir(env);
}

export function defaultConfigFile(env: LooseEnv): string {
  return join(xdgDir(env, "XDG_CONFIG_HOME", ".config"), "treelease", "config.json");
}

// The XDG specification has a relative or empty value ignored.
function xdgDir(env: LooseEnv, name: string, fallback: string): string {
  const dir = env[name];
  return dir && isAbsolute(dir) ? dir : join(env.HOME || homedir(), fallback);
}

/** A path from the working directory, which may be a workspace that has just been removed from under its shell. */
export function fromWorkingDir(path = "."): string {
  try {
    return resolve(path);
  } catch (cause) {
    const { PWD = "" } = process.env;
    if (isAbsolute(PWD)) return resolve(PWD, path);
    const hint = "Change to a folder that exists.";
    throw new TreeleaseError("resource_invalid", "The working directory has been removed.", { hint, cause });
  }
}

/** A path as people write it in a config: absolute, relative to `dir`, or under `~/`. */
export function resolvePath(path: string, dir: string, env: LooseEnv): string {
  return /^~(\/|$)/.test(path) ? resolve(env.HOME || homedir(), `.${path.slice(1)}`) : resolve(dir, path);
}

/** The real path of an absolute path that need not exist yet. */
export async function realPathOf(path: string): Promise<string> {
  return (await unlessMissing(realpath(path))) ?? join(await realPathOf(dirname(path)), basename(path));
}
