import type { Env } from "@treelease/resource-contract";
import type { GitContext, GitSetting } from "../../runner.js";
import { readConfig } from "../../verbs/config.js";
import type { WorkTree } from "../../work-tree.js";
import { mustKeep } from "../disk.js";
import type { CallOptions } from "../types.js";

const NOTHING_RUNS: Record<string, string> = {
  "core.fsmonitor": "false",
  "core.hooksPath": "/dev/null",
  "core.alternateRefsCommand": "true",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "protocol.allow": "never",
  "submodule.recurse": "false",
  "fetch.recurseSubmodules": "false",
  "status.submoduleSummary": "false",
  "log.showSignature": "false",
  "commit.gpgSign": "false",
  "tag.gpgSign": "false",
  "gpg.program": "false",
  "gpg.ssh.program": "false",
  "gpg.x509.program": "false",
};

const NOTHING_HIDES: Record<string, string> = {
  "core.ignoreStat": "false",
  "core.checkStat": "default",
  "core.trustctime": "true",
  "core.fileMode": "true",
  "core.untrackedCache": "false",
  "core.safecrlf": "false",
};

const PINS: Env = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_LAZY_FETCH: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_GRAFT_FILE: "/dev/null/none",
  // An empty list outranks every `protocol.<name>.allow`.
  GIT_ALLOW_PROTOCOL: "",
  GIT_PROTOCOL_FROM_USER: "0",
  GIT_LFS_SKIP_SMUDGE: "1",
};

/** Git pinned to known paths, with the settings that hold whatever a config says. */
export function pinnedGit(where: Omit<WorkTree, "kind">, { env, signal }: CallOptions): GitContext {
  return {
    cwd: where.dir,
    env,
    signal,
    pins: { ...PINS, GIT_DIR: where.gitDir, GIT_COMMON_DIR: where.commonDir, GIT_WORK_TREE: where.dir },
    settings: Object.entries({ ...NOTHING_RUNS, ...NOTHING_HIDES }),
  };
}

/** The same git, seeing objects as `git replace` has them, as a checkout does. The replacements' own refs keep them. */
export function withReplacements(git: GitContext): GitContext {
  const { GIT_NO_REPLACE_OBJECTS: _, ...pins } = git.pins ?? {};
  return { ...git, pins };
}

/** Git for the refs and objects of a trusted repository, with no work tree of its own. */
export function storeGit(commonDir: string, options: CallOptions): GitContext {
  return pinnedGit({ dir: commonDir, gitDir: commonDir, commonDir }, options);
}

/** Every setting that git sees in a context, or in one file without its includes. Our own overrides are left out. */
export async function listSettings(git: GitContext, file?: string): Promise<GitSetting[]> {
  const { entries } = await readConfig({ ...git, settings: [] }, file);
  return entries.map(({ key, value }) => [key, value]);
}

/** Git outside every repository, where it sees the operator's settings alone. */
export function operatorGit({ env, signal }: CallOptions): GitContext {
  return { cwd: "/", env, signal, pins: { GIT_DIR: "/dev/null" } };
}

export function lastValue(settings: readonly GitSetting[], key: string): string | undefined {
  return settings.findLast(([name]) => name.toLowerCase() === key)?.[1];
}

/** Overrides for every filter, hook, and diff or merge program that these settings define. */
export function disarm(settings: readonly GitSetting[]): GitSetting[] {
  const overrides = new Map<string, string>();
  for (const [key] of settings) {
    const owner = key.slice(0, key.lastIndexOf("."));
    if (/^(filter|hook|diff|merge)\./.test(key) && key.includes("\ufffd")) {
      throw mustKeep("A driver in the repository's config has a name that is not UTF-8, so it cannot be switched off.");
    }
    if (owner.startsWith("filter.")) {
      for (const field of ["clean", "smudge", "process"]) overrides.set(`${owner}.${field}`, "");
      overrides.set(`${owner}.required`, "false");
    } else if (owner.startsWith("hook.")) overrides.set(`${owner}.enabled`, "false");
    else if (/^diff\..*\.textconv$/s.test(key)) overrides.set(key, "cat");
    else if (/^(diff\.(external|.*\.command)|merge\..*\.driver)$/s.test(key)) overrides.set(key, "false");
  }
  return [...overrides];
}

const FILTER_COMMAND = /^filter\..*\.(clean|smudge|process)$/is;

/**
 * Trusted filters, made to start in `home`. Git would start them in the work tree, where `./clean.sh`,
 * `python -m tool` or `npx tool` are files that the agent wrote.
 */
export function filtersRunFrom(home: string, settings: readonly GitSetting[], prelude = ""): GitSetting[] {
  const quoted = `'${home.replaceAll("'", `'\\''`)}'`;
  return settings
    .filter(([key, value]) => FILTER_COMMAND.test(key) && value !== "")
    .map(([key, value]) => {
      const folder = /\.process$/i.test(key) ? quoted : quoted.replaceAll("%", "%%");
      return [key, `${prelude}cd ${folder} || exit; ${value}`];
    });
}

/**
 * Switches filters off, less those that `allowed` defines. Those keep only the commands that they name:
 * git takes even an empty `process` in place of `clean` and `smudge`, so none is set unless one must be overridden.
 */
export function onlyFilters(defined: readonly GitSetting[], allowed: readonly GitSetting[]): GitSetting[] {
  const keys = new Set(defined.map(([key]) => key));
  return [...disarm(defined).filter(([key]) => !key.endsWith(".process") || keys.has(key)), ...allowed];
}

export function isLfsSetting([key]: GitSetting): boolean {
  return key.startsWith("filter.lfs.");
}
