import { dirname } from "node:path";
import { type LooseEnv, TreeleaseError } from "@treelease/resource-contract";
import { pathExists } from "@treelease/system";
import { defaultConfigFile, fromWorkingDir, resolvePath, stateDirIn } from "../paths.js";
import { locateStateDir, type StateDir } from "../state-dir.js";
import { type ConfigFile, readConfigFile, unreadable } from "./file.js";
import type { ConfigLocation } from "./types.js";
import type { Place } from "./validate.js";

/** The operator's config as it was found, not yet checked. */
export interface Found {
  file: ConfigFile | undefined;
  stateDir: StateDir;
  cwd: string;
  place: Place;
}

export async function findOperatorConfig(location: ConfigLocation, env: LooseEnv): Promise<Found> {
  for (const option of ["configFile", "stateDir"] as const) {
    if (location[option] !== "") continue;
    throw new TreeleaseError("resource_invalid", `The ${option} is empty.`, { hint: "Give a path, or leave it out." });
  }
  const cwd = fromWorkingDir(location.cwd);
  const { configFile } = location;
  const path = configFile === undefined ? defaultConfigFile(env) : resolvePath(configFile, cwd, env);
  const missing = unreadable(path, "there is no such file", "Check the path, and any link in it.");
  // A home that is closed to us, as after `sudo -u`, holds somebody else's config.
  const hasFile = configFile !== undefined || (await pathExists(path).catch(() => false));
  const file = hasFile ? ((await readConfigFile(path)) ?? missing) : undefined;
  const configDir = file ? dirname(path) : cwd;
  const configured = stateDirIn(file?.value, configDir, env);
  const stateDir = await locateStateDir(location.stateDir ? resolvePath(location.stateDir, cwd, env) : configured);
  return { file, stateDir, cwd, place: { stateDir: stateDir.path, configDir, env } };
}
