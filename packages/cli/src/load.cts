import fs = require("node:fs");
import modules = require("node:module");

const BUNDLE = `${__dirname}/bundle`;

/**
 * Loads a file of the bundle. Node keeps its compiled form beside it, where it is as trusted as the source: in the default
 * folder it would be code that a sandbox or another user might write.
 */
function load(name: string): unknown {
  // Root must leave nothing that the install's owner cannot remove.
  if (fs.statSync(BUNDLE).uid === process.geteuid?.()) modules.enableCompileCache(`${BUNDLE}/compiled`);
  return require(`${BUNDLE}/${name}`);
}

export = { load };
