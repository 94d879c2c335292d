import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The root of this repository. */
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export interface Manifest {
  name: string;
  version: string;
  files?: string[];
  exports?: Record<string, unknown>;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

export interface Package {
  /** Its folder's name under `packages/`. */
  folder: string;
  dir: string;
  manifest: Manifest;
}

/** The published packages. */
export async function readPackages(root: string = ROOT): Promise<Package[]> {
  const entries = await readdir(join(root, "packages"), { withFileTypes: true });
  return Promise.all(
    entries
      .filter((entry) => entry.isDirectory())
      .map(async ({ name: folder }) => {
        const dir = join(root, "packages", folder);
        return { folder, dir, manifest: await readManifest(dir) };
      }),
  );
}

export async function readManifest(dir: string): Promise<Manifest> {
  return JSON.parse(await readFile(join(dir, "package.json"), "utf8"));
}

/** What installing a package brings along, with the ranges. */
export function dependenciesOf(manifest: Manifest): Record<string, string> {
  return { ...manifest.peerDependencies, ...manifest.optionalDependencies, ...manifest.dependencies };
}
