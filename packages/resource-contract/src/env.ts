export type Env = Record<string, string>;
/** The shape of `process.env`. */
export type LooseEnv = Readonly<Record<string, string | undefined>>;

/** The reserved names that a provider's layer sets. Every other `TREELEASE_*` name is the host's. */
export const LEASE_ENV = {
  /** Marks the lease's own processes, which are the only ones that cleanup stops. */
  marker: "TREELEASE_LEASE",
  ref: "TREELEASE_REF",
  dir: "TREELEASE_DIR",
  port: "TREELEASE_PORT",
  portCount: "TREELEASE_PORT_COUNT",
} as const;

export function isReservedEnvName(name: string): boolean {
  return name.startsWith("TREELEASE_");
}

export function isValidEnvName(name: string): boolean {
  return /^[A-Za-z_][A-Za-z0-9_]*$/.test(name);
}

/** What `git rev-parse --local-env-vars` lists, less the numbered settings, plus the namespace and quarantine. */
const GIT_REPOSITORY_VARIABLES = new Set([
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_COMMON_DIR",
  "GIT_CONFIG",
  "GIT_CONFIG_PARAMETERS",
  "GIT_DIR",
  "GIT_GRAFT_FILE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_NAMESPACE",
  "GIT_NO_REPLACE_OBJECTS",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_QUARANTINE_PATH",
  "GIT_REPLACE_REF_BASE",
  "GIT_SHALLOW_FILE",
  "GIT_WORK_TREE",
]);

export function filterEnv(env: LooseEnv, keep: (name: string) => boolean): Env {
  // Each value of `process.env` is a call into the runtime, so only those that are kept are read.
  const kept = Object.getOwnPropertyNames(env).filter(keep);
  return Object.fromEntries(kept.map((name) => [name, env[name]]).filter(([, value]) => value !== undefined));
}

/** Drops the variables that would point git at another repository, as a git hook's environment does. */
export function withoutGitRepositoryEnv(env: LooseEnv): Env {
  return filterEnv(env, (name) => !GIT_REPOSITORY_VARIABLES.has(name));
}

const BASELINE = /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TERM)$/;

/** The variables that every command gets. None of them is a secret. */
export function baselineEnv(env: LooseEnv = process.env): Env {
  return filterEnv(env, (name) => BASELINE.test(name));
}

const GIT_SETTING_VARIABLE = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/;

/** The git settings that an environment carries in `GIT_CONFIG_COUNT` and its numbered pairs. */
export function gitSettingsOf(env: LooseEnv): [key: string, value: string][] {
  const settings: [string, string][] = [];
  for (let index = 0; index < Number(env.GIT_CONFIG_COUNT); index++) {
    const key = env[`GIT_CONFIG_KEY_${index}`];
    if (key === undefined) break;
    settings.push([key, env[`GIT_CONFIG_VALUE_${index}`] ?? ""]);
  }
  return settings;
}

export function gitSettingsEnv(settings: readonly (readonly [key: string, value: string])[]): Env {
  if (settings.length === 0) return {};
  const env: Env = { GIT_CONFIG_COUNT: String(settings.length) };
  settings.forEach(([key, value], index) => {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return env;
}

/** Later layers win, but git's numbered settings are appended, so that no layer erases another's. */
export function mergeEnv(...layers: (LooseEnv | undefined)[]): Env {
  const present = layers.filter((layer) => layer !== undefined);
  return Object.assign(
    {},
    ...present.map((layer) => filterEnv(layer, (name) => !GIT_SETTING_VARIABLE.test(name))),
    gitSettingsEnv(present.flatMap(gitSettingsOf)),
  );
}
