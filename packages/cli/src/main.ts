import { VERSION } from "./version.js";

const argv = process.argv.slice(2);
if (argv.length === 1 && argv[0] === "--version") {
  console.log(VERSION);
} else {
  const { runProgram } = await import("./program.js");
  await runProgram(argv);
}
