import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isInside, pathExists } from "@treelease/system";
import { withoutCredentials } from "../redact.js";
import { extendGit, type GitContext, gitFields, gitText, runGit } from "../runner.js";
import { readConfig, setConfig } from "./config.js";
import { retryWhileContended } from "./retry.js";

export interface SubmoduleOptions {
  /** Git directories whose `modules` may have the objects already. */
  sources: readonly string[];
  /** Copy objects in place of linking them, so that nothing is shared with the source. */
  ownObjects: boolean;
  timeoutMs: number;
  /** Picks among the tree's own submodules. Default: all. */
  isWanted?: ((submodule: DeclaredSubmodule) => Promise<boolean>) | undefined;
}

/** As `.gitmodules` has it. */
export interface DeclaredSubmodule {
  name: string;
  path: string;
  url: string | undefined;
}

const MAX_DEPTH = 16;

/** Checks out the submodules of a tree that only we have written, without the network wherever a source has the commit. */
export async function initSubmodules(context: GitContext, options: SubmoduleOptions, depth = 0): Promise<number> {
  const declared = join(context.cwd, ".gitmodules");
  if (depth >= MAX_DEPTH || !(await pathExists(declared))) return 0;
  const literal = extendGit(context, {
    pins: { GIT_LITERAL_PATHSPECS: "1" },
    settings: [["submodule.recurse", "false"]],
  });
  const modules: DeclaredSubmodule[] = [];
  for (const module of await findModules(literal, declared)) {
    if (depth > 0 || !options.isWanted || (await options.isWanted(module))) modules.push(module);
  }
  if (modules.length === 0) return 0;
  const paths = modules.map(({ path }) => path);
  await retryWhileContended(context, () => runGit(literal, { verb: "submodule init", flags: ["--quiet"], paths }));
  const config = await readConfig(context);

  let count = 0;
  for (const { name, path } of modules) {
    const url = config.get(`submodule.${name}.url`);
    if (url === undefined || config.get(`submodule.${name}.update`) === "none") continue;
    const update = {
      verb: "submodule update",
      flags: ["--quiet", "--checkout"],
      paths: [path],
      timeoutMs: options.timeoutMs,
    };
    const active = extendGit(literal, { settings: [[`submodule.${name}.active`, "true"]] });
    const inner = { ...context, cwd: join(context.cwd, path) };
    const source = await findSource(options.sources, name);
    let isDone = false;
    if (source) {
      const from = options.ownObjects ? pathToFileURL(source).href : source;
      const local = extendGit(active, {
        settings: [
          [`submodule.${name}.url`, from],
          ["protocol.file.allow", "always"],
        ],
      });
      isDone = (await runGit(local, { ...update, exits: [0, 1, 128] })).exitCode === 0;
      if (await pathExists(join(inner.cwd, ".git"))) await setOrigin(inner, url);
    }
    if (!isDone) await runGit(active, update);
    if (url !== withoutCredentials(url)) await setOrigin(inner, url);
    count += 1 + (await initSubmodules(inner, { ...options, sources: source ? [source] : [] }, depth + 1));
  }
  return count;
}

/** The declared submodules that the index really has, and that a sparse checkout has not left out. */
async function findModules(context: GitContext, declared: string): Promise<DeclaredSubmodule[]> {
  const config = await readConfig(context, declared);
  const modules = config
    .matching(/^submodule\..+\.path$/)
    .map(([key, path]) => ({ name: key.slice("submodule.".length, -".path".length), path }))
    .map((module) => ({ ...module, url: config.get(`submodule.${module.name}.url`) }))
    .filter(({ path }) => path !== "" && isInside(join(context.cwd, path), context.cwd) && !path.startsWith("/"));
  if (modules.length === 0) return [];
  const entries = await gitFields(context, {
    verb: "ls-files",
    flags: ["-z", "--stage", "-t"],
    paths: modules.map(({ path }) => path),
  });
  const links = new Set(
    entries.filter((entry) => entry.startsWith("H 160000")).map((entry) => entry.slice(entry.indexOf("\t") + 1)),
  );
  return modules.filter(({ path }) => links.has(path));
}

async function findSource(sources: readonly string[], name: string): Promise<string | undefined> {
  for (const source of sources) {
    const candidate = join(source, "modules", name);
    if (isInside(candidate, join(source, "modules")) && (await pathExists(join(candidate, "HEAD")))) return candidate;
  }
  return undefined;
}

async function setOrigin(context: GitContext, url: string): Promise<void> {
  const remote = (await gitText(context, { verb: "remote" })) || "origin";
  await setConfig(context, [[`remote.${remote}.url`, withoutCredentials(url)]]);
}
