import type * as Program from "./program.js";

const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
const { version }: { version: string } = require("../package.json");
const argv = process.argv.slice(2);

if (argv.length === 1 && argv[0] === "--version") {
  console.log(version);
} else {
  // The same program, joined by rolldown.config.js so that it starts sooner.
  const { runProgram }: typeof Program = require("./bundle/program.cjs");
  await runProgram(argv, version);
}
