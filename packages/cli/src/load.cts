// Loads the bundle's files with V8's compiled form of them, which is kept beside them as Python keeps its own. In the
// user's cache folder it would be code that a sandbox or another user might write; here it is as trusted as the source.
import fs = require("node:fs");
import path = require("node:path");
import vm = require("node:vm");

const BUNDLE = path.join(__dirname, "bundle");
/** V8 refuses what another version compiled, or this one under other flags. */
const FLAGS = `${process.execArgv.join(" ")} ${process.env.NODE_OPTIONS}`.match(/--[\w-]+(=\d+)?/g) ?? [];
const COMPILED = path.join(BUNDLE, "compiled", `${process.version}-${process.arch}${FLAGS.join("").slice(0, 200)}`);
/** Each takes milliseconds to load, and many commands never call it. */
const SLOW_BUILT_INS = /^node:(crypto|child_process|net|stream\/\w+)$/;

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
  return new Proxy({}, { get: (_, name) => require(id)[name], ownKeys: () => Object.keys(require(id)) });
}

function compile(name: string): vm.Script {
  const [filename, stored] = [path.join(BUNDLE, name), path.join(COMPILED, `${name}.v8`)];
  const source = fs.readFileSync(filename);
  const code = `(function (exports, require, module, __filename, importModule) {${source}\n})`;
  const cachedData = readCompiled(stored, source);
  if (cachedData) return new vm.Script(code, { filename, cachedData });
  if (!canStore()) return new vm.Script(code, { filename });
  // Every function, and not only those that this command calls.
  const v8: typeof import("node:v8") = require("node:v8");
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(code, { filename });
  v8.setFlagsFromString("--lazy");
  store(stored, Buffer.concat([source, script.createCachedData()]));
  return script;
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

function canStore(): boolean {
  try {
    // Root must leave nothing that the install's owner cannot remove.
    if (fs.statSync(BUNDLE).uid !== process.geteuid?.()) return false;
    fs.mkdirSync(COMPILED, { recursive: true, mode: 0o755 });
    fs.accessSync(COMPILED, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Flushed before it gets its name, since V8 would run a torn file. A failure costs the next command only time. */
function store(stored: string, bytes: Buffer): void {
  const temporary = `${stored}.${Math.random()}`;
  try {
    fs.writeFileSync(temporary, bytes, { mode: 0o644, flush: true });
    fs.renameSync(temporary, stored);
  } catch {
    fs.unlink(temporary, () => {});
  }
}

export = { load, compile };
