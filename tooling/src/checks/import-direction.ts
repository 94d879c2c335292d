// Usage: import-direction.js [ROOT]
import { ROOT } from "../workspace.js";
import { findViolations } from "./imports/violations.js";

const violations = await findViolations(process.argv[2] ?? ROOT);
for (const { file, message } of violations) console.error(`${file}: ${message}`);
if (violations.length > 0) process.exitCode = 1;
else console.log("Imports point down, through entry points, and only the git package starts git.");
