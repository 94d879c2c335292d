// The command lives for a moment, and most of that would go into finding, reading and compiling some 300 small modules.
// This joins tsc's output, ours and the sibling packages', into a few files for src/load.cts to load.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const dist = fileURLToPath(new URL("dist", import.meta.url));
const executor = dirname(createRequire(require.resolve("@treelease/host")).resolve("@treelease/executor"));

/** Other people's libraries stay outside, but for these, which everyday commands wait for. */
const INLINED = { commander: "LICENSE", dotenv: "LICENSE", ignore: "LICENSE-MIT", zod: "LICENSE" };
// The agent tools are long-lived, and read their own manifest.
const isInlined = (id) => Object.hasOwn(INLINED, id) || /^([./]|@treelease\/(?!agent-tools))/.test(id);

const licences = {
  name: "licences",
  generateBundle() {
    const texts = Object.entries(INLINED).map(([name, file]) => {
      const places = require.resolve.paths(name).map((folder) => join(folder, name, file));
      return `${name}\n\n${readFileSync(places.find(existsSync), "utf8")}`;
    });
    // Under a name like LICENSE, pnpm would pack it in place of ours.
    this.emitFile({ type: "asset", fileName: "third-party.txt", source: texts.join("\n\n") });
  },
};

export default {
  platform: "node",
  input: { program: join(dist, "program.js"), supervisor: join(executor, "supervisor/main.js") },
  external: (id) => !isInlined(id),
  plugins: [licences],
  output: {
    dir: join(dist, "bundle"),
    // `require` takes from a built-in module only what is used, where `import` evaluates all of it.
    format: "cjs",
    strict: true,
    cleanDir: true,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    comments: false,
    // Each takes along what its modules import statically, so what the source loads lazily still is.
    codeSplitting: {
      groups: [
        { name: "base", test: /packages\/(system\/dist\/|resource-contract\/dist\/[^/]+$)/ },
        { name: "terminal", test: /packages\/cli\/dist\/(input|output|views|define)/ },
        { name: "host", test: /packages\/(host|git-provider)\/dist\/(index|create|provider)\.js$/ },
      ],
    },
  },
};
