export { checkCommands } from "./docs/commands.js";
export { checkConfigs } from "./docs/configs.js";
export { checkLinks } from "./docs/links.js";
export { parsePage, readManual } from "./docs/pages.js";
export { checkTypes, programsOf, runPrograms } from "./docs/programs.js";
