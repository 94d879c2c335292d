import assert from "node:assert/strict";
import { mkdtemp, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ROOT, readManifest } from "../../workspace.js";
import { allowedImports } from "../imports/layers.js";
import { runOutside } from "./outside.js";
import type { Tarball } from "./sources.js";

type Client = "npm" | "pnpm";

const INSTALL: Record<Client, string[]> = {
  npm: ["install", "--no-audit", "--no-fund", "--prefer-offline"],
  // pnpm fails on an install script that it was told nothing about.
  pnpm: ["add", "--prefer-offline", "--allow-build=!koffi"],
};

/** Each of these returns the new project's folder. */
export async function installFromGit(client: Client, url: string, scratch: string): Promise<string> {
  const project = await newProject(scratch);
  // pnpm builds a git dependency only when told to, by the name in its own manifest and its exact commit.
  const consent = client === "pnpm" ? [`--allow-build=${(await readManifest(ROOT)).name}@${url}`] : [];
  await runOutside(project, client, [...INSTALL[client], ...consent, `treelease@${url}`]);
  return project;
}

export async function installTarballs(
  client: Client,
  tarballs: Tarball[],
  scratch: string,
  wanted: Tarball[] = tarballs,
): Promise<string> {
  // npm takes a sibling from the tarballs beside it; pnpm would ask the registry for it.
  const overrides = tarballs.map(({ manifest, file }) => `  "${manifest.name}": ${JSON.stringify(`file:${file}`)}\n`);
  const project = await newProject(scratch);
  if (client === "pnpm") await writeFile(join(project, "pnpm-workspace.yaml"), `overrides:\n${overrides.join("")}`);
  await runOutside(project, client, [...INSTALL[client], ...wanted.map(({ file }) => file)]);
  return project;
}

/** The package brings none but those below it, and each of its entry points loads. */
export async function checkInstallsAlone(tarball: Tarball, tarballs: Tarball[], scratch: string): Promise<void> {
  const project = await installTarballs("pnpm", tarballs, scratch, [tarball]);
  const stored = await readdir(join(project, "node_modules/.pnpm"));
  const installed = tarballs
    .filter(({ manifest }) => stored.some((name) => name.startsWith(`${manifest.name.replace("/", "+")}@`)))
    .map(({ folder }) => folder);
  assert.ok(installed.includes(tarball.folder), `It is not among ${stored.join(", ")}.`);
  const below = new Set([tarball.folder]);
  for (const folder of below) for (const next of allowedImports(folder) ?? []) below.add(next);
  const unneeded = installed.filter((folder) => !below.has(folder));
  assert.deepEqual(unneeded, []);

  const imports = Object.keys(tarball.manifest.exports ?? {})
    .filter((subpath) => !subpath.endsWith(".json"))
    .map((subpath) => `import "${tarball.manifest.name}${subpath.slice(1)}";`);
  await runOutside(project, process.execPath, ["--input-type=module", "-e", imports.join("\n")]);
}

async function newProject(scratch: string): Promise<string> {
  const project = await mkdtemp(join(scratch, "project-"));
  await writeFile(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  return project;
}
