// An install from a git URL gets the root package alone. This builds its `dist/`: a copy of every package where Node
// finds it by name, and one file that re-exports each entry point.
import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ROOT, readPackages } from "./workspace.js";

const dist = join(ROOT, "dist");
await rm(dist, { recursive: true, force: true });

for (const { folder, dir, manifest } of await readPackages()) {
  for (const entry of ["package.json", ...(manifest.files ?? []).filter((pattern) => !pattern.startsWith("!"))]) {
    await cp(join(dir, entry), join(dist, "node_modules", manifest.name, entry), {
      recursive: true,
      filter: (path) => basename(path) !== ".tsbuildinfo",
    });
  }
  for (const subpath of Object.keys(manifest.exports ?? {})) {
    const file = join(dist, folder, subpath);
    await mkdir(dirname(file), { recursive: true });
    if (subpath.endsWith(".json")) {
      await cp(join(dir, String(manifest.exports?.[subpath])), file);
      continue;
    }
    const source = `export * from "${manifest.name}${subpath.slice(1)}";\n`;
    await Promise.all([writeFile(`${file}.js`, source), writeFile(`${file}.d.ts`, source)]);
  }
}
await writeFile(
  join(dist, "treelease.cjs"),
  '#!/usr/bin/env node\nrequire("./node_modules/treelease/bin/treelease.cjs");\n',
  {
    mode: 0o755,
  },
);
