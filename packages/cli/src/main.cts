// CommonJS, because starting Node's ES module loader takes a third as long as starting Node.
import type * as Program from "./program.js";

const { version }: { version: string } = require("../package.json");
const argv = process.argv.slice(2);

if (argv.length === 1 && argv[0] === "--version") {
  process.stdout.write(`${version}\n`);
} else {
  // The same program, joined by rolldown.config.js so that it starts sooner.
  const { runProgram }: typeof Program = require("./load.cjs").load("program.cjs");
  void runProgram(argv, version);
}
