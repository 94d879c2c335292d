// The command lives for a moment, and most of that would go into finding, reading and linking some 220 small modules.
// This joins tsc's output, ours and the sibling packages', into a few files. Other people's libraries stay outside.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const dist = fileURLToPath(new URL("dist", import.meta.url));
const host = createRequire(import.meta.url).resolve("@treelease/host");
const executor = dirname(createRequire(host).resolve("@treelease/executor"));

const common = {
  platform: "node",
  // The agent tools are long-lived, and read their own manifest.
  external: (id) => !/^([./]|@treelease\/(?!agent-tools))/.test(id),
};

export default [
  {
    ...common,
    input: join(dist, "program.js"),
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
  },
  // The executor starts this program by its path from the package's root, which in the bundle is ours.
  { ...common, input: join(executor, "supervisor/main.js"), output: { dir: join(dist, "supervisor") } },
];
