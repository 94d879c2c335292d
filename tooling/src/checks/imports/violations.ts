import { readdir, readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { isInside, unlessMissing } from "@treelease/system";
import { dependenciesOf, type Package, readPackages } from "../../workspace.js";
import { allowedImports } from "./layers.js";
import { scanSource } from "./scan.js";

export interface Violation {
  /** From the root. */
  file: string;
  message: string;
}

/** Checks the manifest and the shipped source of every package against the layers. */
export async function findViolations(root: string): Promise<Violation[]> {
  const packages = await readPackages(root);
  const violations: Violation[] = [];
  const report = (file: string, message: string | undefined): void => {
    if (message) violations.push({ file: relative(root, file), message });
  };
  for (const from of packages) {
    const manifest = join(from.dir, "package.json");
    if (!allowedImports(from.folder)) report(manifest, "has no place in tooling/src/checks/imports/layers.ts");
    for (const name of Object.keys(dependenciesOf(from.manifest))) report(manifest, checkLayer(from, name, packages));
    for (const file of await sourcesOf(from)) {
      const { specifiers, startsGit } = scanSource(file, await readFile(file, "utf8"));
      for (const specifier of new Set(specifiers)) report(file, checkImport(from, file, specifier, packages));
      if (startsGit && from.folder !== "git") report(file, "starts git, which only the git package may do");
    }
  }
  return violations;
}

function checkImport(from: Package, file: string, specifier: string, packages: Package[]): string | undefined {
  if (isBuiltin(specifier)) return undefined;
  if (/^[./]/.test(specifier)) {
    const target = resolve(dirname(file), specifier);
    const isOwn = isInside(target, from.dir) && !specifier.includes("node_modules");
    return isOwn ? undefined : `reaches out of its package, to ${specifier}`;
  }
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  const wrongLayer = checkLayer(from, name, packages);
  if (wrongLayer) return wrongLayer;
  if (!(name in dependenciesOf(from.manifest))) return `imports ${name}, which is not among its dependencies`;
  const sibling = packages.find(({ manifest }) => manifest.name === name);
  const isEntry = !sibling || `.${specifier.slice(name.length)}` in (sibling.manifest.exports ?? {});
  return isEntry ? undefined : `imports ${specifier}, which is not an entry point`;
}

function checkLayer(from: Package, name: string, packages: Package[]): string | undefined {
  const sibling = packages.find(({ manifest }) => manifest.name === name);
  if (!sibling && !name.startsWith("@treelease/")) return undefined;
  const allowed = allowedImports(from.folder) ?? [];
  if (sibling && allowed.includes(sibling.folder)) return undefined;
  return `uses ${name}, but ${from.folder} may import only: ${allowed.join(", ") || "no other package"}`;
}

async function sourcesOf({ dir }: Package): Promise<string[]> {
  const folders = [join(dir, "src"), join(dir, "bin")].map(async (folder) => {
    const names = (await unlessMissing(readdir(folder, { recursive: true }))) ?? [];
    return names.filter((name) => /\.[cm]?[jt]s$/.test(name)).map((name) => join(folder, name));
  });
  return (await Promise.all(folders)).flat();
}
