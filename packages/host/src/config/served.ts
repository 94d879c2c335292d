import { TreeleaseError } from "@treelease/resource-contract";
import { isInside, mapConcurrently } from "@treelease/system";
import { realPathOf, resolvePath } from "../paths.js";
import { Providers } from "../providers/registry.js";
import { checkoutsOf } from "./checkouts.js";
import type { ConfigFile } from "./file.js";
import type { Found } from "./operator.js";
import { readRepositoryFile } from "./repository.js";
import type { HostConfig } from "./types.js";

export interface RepositoryFile {
  /** The real path of the main checkout. */
  checkout: string;
  file: ConfigFile;
}

/** Whether the operator leaves it to the command line to serve the repository that it stands in. */
export function isImplicit(config: HostConfig): boolean {
  return config.bindings === undefined && config.scopes === undefined;
}

/** The main checkout of the repository that the caller stands in. */
export async function findOwnCheckout(found: Found, config: HostConfig): Promise<string> {
  const cwd = await realPathOf(found.cwd);
  // A clone looks like a main checkout, but an agent wrote its files and its git config. Its lease knows the real one.
  if (await isOurs(found, config, cwd)) {
    const providers = new Providers({ ...found.place, declared: {} });
    const { leases } = await (await providers.git.get()).list().finally(() => providers.close());
    const lease = leases.find(({ dir }) => isInside(cwd, dir));
    if (lease) return lease.checkout;
  }
  const checkout = await (await import("@treelease/git-provider")).findMainCheckout(cwd);
  if (checkout !== undefined && !(await isOurs(found, config, checkout))) return checkout;
  throw new TreeleaseError("resource_invalid", `${found.cwd} is not in a git repository, and no config names one.`, {
    hint: "Run this in a repository, or give --config a file whose binding names a checkout.",
    reason: "no_repository",
  });
}

/** The files of the checkouts that the operator's bindings name. */
export async function findRepositoryFiles(found: Found, config: HostConfig): Promise<RepositoryFile[]> {
  const { configDir, env } = found.place;
  const files = await mapConcurrently(await checkoutsOf(config, configDir, env), 8, async (checkout) => {
    const repository = await fileOf(found, checkout);
    if (!repository || (await isOurs(found, config, checkout))) return [];
    const { findMainCheckout } = await import("@treelease/git-provider");
    return (await findMainCheckout(checkout).catch(() => undefined)) === checkout ? [repository] : [];
  });
  return files.flat();
}

/** A file that was given as the operator's config is that, and no repository's. */
export async function fileOf(found: Found, checkout: string): Promise<RepositoryFile | undefined> {
  const file = await readRepositoryFile(checkout);
  const isOperators =
    file && found.file && (await realPathOf(file.path).catch(() => file.path)) === (await realPathOf(found.file.path));
  return file && !isOperators ? { checkout, file } : undefined;
}

/** Whether a real path lies where workspaces are made. */
async function isOurs({ place }: Found, { pool }: HostConfig, path: string): Promise<boolean> {
  if (isInside(path, `${place.stateDir}/resources`)) return true;
  if (typeof pool?.path !== "string") return false;
  const poolPath = resolvePath(pool.path, place.configDir, place.env);
  return isInside(path, await realPathOf(poolPath).catch(() => poolPath));
}
