import { dirname, isAbsolute } from "node:path";
import { digestOf, versionOf } from "@treelease/system";
import { extendGit, type GitContext, gitBaselineEnv, gitText } from "../runner.js";
import { type GitConfig, readConfig } from "./config.js";

interface Reading {
  config: GitConfig;
  /** Git's system-wide file, once it has been asked for. */
  systemFile?: string | undefined;
  /** The state of the files that `config` depends on, from before it was read. */
  version?: string | undefined;
}

interface GitDirs {
  gitDir: string;
  commonDir: string;
}

const MAX_READINGS = 256;
const readings = new Map<string, Reading>();

/** `readConfig`, but git is asked again only when a file that it read, or would have read, has changed. */
export async function readCachedConfig(context: GitContext, dirs: GitDirs): Promise<GitConfig> {
  const key = digestOf([context.cwd, context.env, context.pins, context.settings, dirs.gitDir, dirs.commonDir]);
  const last = readings.get(key);
  // A program that asks once pays for none of this. A change in the list of files is a change of version.
  const systemFile = last && (last.systemFile ?? (await findSystemFile(context)));
  const version = last && (await versionOfAll(listSources(context, dirs, last.config, systemFile)));
  if (last && version !== undefined && version === last.version) return last.config;
  const config = await readConfig(context);
  if (readings.size >= MAX_READINGS) readings.clear();
  readings.set(key, { config, systemFile, version });
  return config;
}

/** An entry is `undefined` where we cannot tell which file git means. */
function listSources(
  { cwd, env = gitBaselineEnv() }: GitContext,
  { gitDir, commonDir }: GitDirs,
  { entries }: GitConfig,
  systemFile: string | undefined,
): (string | undefined)[] {
  const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = env;
  // Not normalised: `..` after a link leads where the kernel says.
  const from = (dir: string, path: string): string => (isAbsolute(path) ? path : `${dir}/${path}`);
  const globalFiles = GIT_CONFIG_GLOBAL
    ? [GIT_CONFIG_GLOBAL]
    : [`${XDG_CONFIG_HOME || `${HOME}/.config`}/git/config`, `${HOME}/.gitconfig`];
  const included = entries
    .filter(({ key }) => /^include(if\..*)?\.path$/.test(key))
    .map(({ file = "", value }) => {
      if (value.startsWith("~/")) return `${HOME}${value.slice(1)}`;
      return /^[~%]/.test(value) ? undefined : from(dirname(file), value);
    });
  const followsBranch = entries.some(({ key }) => key.startsWith("includeif.onbranch:"));
  const files = [
    ...[systemFile, ...globalFiles, `${commonDir}/config`, `${gitDir}/config.worktree`],
    ...[...entries.flatMap(({ file }) => file ?? []), ...included],
    ...(followsBranch ? [`${gitDir}/HEAD`, `${gitDir}/reftable/tables.list`] : []),
  ];
  return [...new Set(files.map((file) => (file ? from(cwd, file) : undefined)))];
}

async function versionOfAll(files: (string | undefined)[]): Promise<string | undefined> {
  const versions = await Promise.all(files.map((file) => file && versionOf(file).catch(() => undefined)));
  return versions.includes(undefined) ? undefined : JSON.stringify([files, versions]);
}

/** Its place is compiled in, and git before 2.42 tells it only to an editor. Empty if it will not say. */
function findSystemFile(context: GitContext): Promise<string> {
  const echoing = extendGit(context, { pins: { GIT_EDITOR: "echo" } });
  return gitText(echoing, { verb: "config", flags: ["--system", "--edit"], timeoutMs: 60_000 }).catch(() => "");
}
