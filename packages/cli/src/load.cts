// Loads the bundle's files with V8's compiled form of them, which is kept beside them as Python keeps its own. In the
// user's cache folder it would be code that a sandbox or another user might write; here it is as trusted as the source.
import fs = require("node:fs");
import path = require("node:path");
import vm = require("node:vm");

const BUNDLE = path.join(__dirname, "bundle");
const COMPILED = path.join(BUNDLE, "compiled");
/** Each takes milliseconds to load, and many commands never call it. */
const SLOW_BUILT_INS = /^node:(crypto|child_process|net|os|module|stream\/\w+)$/;

const modules = new Map<string, { exports: unknown }>();

/** `require`, as the bundle's files get it. */
function load(id: string): unknown {
  if (SLOW_BUILT_INS.test(id)) return onFirstUse(id);
  if (!id.startsWith("./")) return require(id);
  let module = modules.get(id);
  if (!module) {
    module = { exports: {} };
    modules.set(id, module);
    const importModule = (name: string): Promise<unknown> => import(name);
    compile(id).runInThisContext()(module.exports, load, module, path.join(BUNDLE, id), importModule);
  }
  return module.exports;
}

function onFirstUse(id: string): object {
  let builtIn: object | undefined;
  const loaded = (): object => (builtIn ??= require(id));
  return new Proxy({}, { get: (_, name) => Reflect.get(loaded(), name), ownKeys: () => Object.keys(loaded()) });
}

function compile(name: string): vm.Script {
  const filename = path.join(BUNDLE, name);
  const source = fs.readFileSync(filename);
  const code = `(function (exports, require, module, __filename, importModule) {${source}\n})`;
  const stored = path.join(COMPILED, `${name}.${process.version}-${process.arch}`);
  const cachedData = readCompiled(stored, source);
  const script = cachedData && new vm.Script(code, { filename, cachedData });
  if (script && !script.cachedDataRejected) return script;
  return compileAndStore(code, filename, stored, source) ?? script ?? new vm.Script(code, { filename });
}

/** V8 compares only the source's length, so the file starts with the source that it was made from. */
function readCompiled(stored: string, source: Buffer): Buffer | undefined {
  try {
    const bytes = fs.readFileSync(stored);
    return source.equals(bytes.subarray(0, source.length)) ? bytes.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Gives nothing where it cannot be stored, as in another user's install. */
function compileAndStore(code: string, filename: string, stored: string, source: Buffer): vm.Script | undefined {
  const temporary = `${stored}.${process.pid}`;
  try {
    // Root must leave nothing that the install's owner cannot remove.
    if (fs.statSync(BUNDLE).uid !== process.geteuid?.()) return undefined;
    fs.mkdirSync(COMPILED, { recursive: true, mode: 0o755 });
    fs.writeFileSync(temporary, source, { flag: "wx", mode: 0o644 });
  } catch {
    return undefined;
  }
  // Every function, and not only those that this command calls.
  const v8: typeof import("node:v8") = require("node:v8");
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(code, { filename });
  v8.setFlagsFromString("--lazy");
  try {
    fs.appendFileSync(temporary, script.createCachedData(), { flush: true });
    fs.renameSync(temporary, stored);
  } catch {
    fs.rmSync(temporary, { force: true });
  }
  return script;
}

export = { load, compile };
