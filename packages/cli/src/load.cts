import fs = require("node:fs");
import modules = require("node:module");

const BUNDLE = `${__dirname}/bundle`;
const CACHE = `${BUNDLE}/compiled`;

/**
 * Loads a file of the bundle. Node keeps its compiled form beside it, where it is as trusted as the source: in the default
 * folder it would be code that a sandbox or another user might write.
 */
function load(name: string): unknown {
  // Root must leave nothing that the install's owner cannot remove.
  if (fs.statSync(BUNDLE).uid === process.geteuid?.() && makeCacheFolder()) modules.enableCompileCache(CACHE);
  return require(`./bundle/${name}`);
}

/** Private, whatever the umask. */
function makeCacheFolder(): boolean {
  try {
    fs.mkdirSync(CACHE, { recursive: true, mode: 0o700 });
    return true;
  } catch {
    return false;
  }
}

export = { load };
