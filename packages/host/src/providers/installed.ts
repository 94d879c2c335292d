import { createRequire } from "node:module";
import { join } from "node:path";
import {
  type LooseEnv,
  type ProviderContext,
  type ResourceProvider,
  TreeleaseError,
} from "@treelease/resource-contract";
import { connectProvider, readManifest } from "@treelease/resource-contract/protocol";
import { pathExists } from "@treelease/system";
import type { InstalledProvider } from "../config/types.js";
import { resolvePath } from "../paths.js";

interface Place {
  context: ProviderContext;
  configDir: string;
  env: LooseEnv;
}

/** The provider that a package's manifest declares under this type. Its process starts on the first call. */
export async function connectInstalled(
  type: string,
  source: InstalledProvider,
  place: Place,
): Promise<ResourceProvider> {
  const declared = await readManifest(await packageDirOf(type, source.package, place));
  const provider = declared.find(({ name }) => name === type);
  if (provider) return connectProvider({ ...provider, context: place.context });
  throw new TreeleaseError("resource_invalid", `The package's manifest declares no provider named ${type}.`, {
    hint: `Name it as the manifest does: ${declared.map(({ name }) => name).join(", ") || "it declares none"}.`,
  });
}

// Resolving `name/package.json` fails for a package with `exports`, so the folders are searched instead.
async function packageDirOf(type: string, name: string, { configDir, env }: Place): Promise<string> {
  const folders = /^[./~]/.test(name) ? [] : (createRequire(join(configDir, "config.json")).resolve.paths(name) ?? []);
  for (const dir of [...folders.map((folder) => join(folder, name)), resolvePath(name, configDir, env)]) {
    if (await pathExists(dir)) return dir;
  }
  throw new TreeleaseError("resource_invalid", `The package of the provider ${type} is not installed.`, {
    hint: "Install it beside the config file, or give its folder.",
  });
}
