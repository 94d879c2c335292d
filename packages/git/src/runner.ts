import {
  baselineEnv,
  type Env,
  filterEnv,
  gitSettingsEnv,
  type LooseEnv,
  mergeEnv,
  TreeleaseError,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import { type RunOptions, runProcess } from "@treelease/system";
import { redact } from "./redact.js";

export type GitSetting = readonly [key: string, value: string];

/** Where git runs, and with what. */
export interface GitContext {
  cwd: string;
  /** The environment to start from. Git's repository variables are dropped from it. Default: `gitBaselineEnv()`. */
  env?: LooseEnv | undefined;
  /** Variables that we set on purpose, such as `GIT_DIR`. Applied last. */
  pins?: Env | undefined;
  /** Settings that outrank every config file. They travel in the environment, so any key can be expressed. */
  settings?: readonly GitSetting[] | undefined;
  signal?: AbortSignal | undefined;
}

/** A git command as data. Only `flags` can hold options, and they come from our code. */
export interface GitCommand
  extends Pick<RunOptions, "input" | "timeoutMs" | "onStdout" | "onStderr" | "onSpawn" | "maxOutputBytes"> {
  /** Such as `fetch`, or `hook run`. */
  verb: string;
  /** A value goes in the same word as its option: `--format=${format}`. */
  flags?: readonly string[];
  /** Refs, remotes, URLs. One that git could take for an option is refused. */
  operands?: readonly string[];
  /** What follows `--`. */
  paths?: readonly string[];
  /** The exit statuses that are answers. Default: 0. */
  exits?: readonly number[];
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  /** Redacted. */
  stderr: string;
}

/** A git command that ended with a status that its caller did not expect. */
export class GitError extends TreeleaseError {
  readonly exitCode: number | null;
  /** Redacted. */
  readonly stderr: string;

  constructor(verb: string, exitCode: number | null, stderr: string) {
    const isFull = /No space left on device|Disk quota exceeded/.test(stderr);
    const said = stderr.trim().split("\n").slice(-12).join("\n").slice(-2000) || `exit status ${exitCode}`;
    super(isFull ? "resource_exhausted" : "resource_unavailable", `git ${verb} failed: ${said}`, {
      hint: isFull ? "Free some space (treelease sweep), then try again." : "Mend what git reports, then try again.",
      reason: "git_failed",
    });
    this.exitCode = exitCode;
    this.stderr = stderr;
  }
}

/** The one place that starts git: no terminal, no prompt, no inherited repository, and a deadline. */
export async function runGit(context: GitContext, command: GitCommand): Promise<GitResult> {
  const { verb, flags = [], operands = [], paths, exits = [0], ...options } = command;
  const unsafe = operands.find((operand) => operand.startsWith("-") || operand.includes("\0"));
  if (unsafe !== undefined) {
    throw new TreeleaseError("resource_invalid", `${JSON.stringify(redact(unsafe))} cannot be given to git ${verb}.`, {
      hint: "Use a name that does not start with a dash.",
    });
  }
  const args = [...verb.split(" "), ...flags, ...operands, ...(paths ? ["--", ...paths] : [])];
  const { cwd, signal } = context;
  const result = await runProcess("git", args, { ...options, cwd, signal, env: gitEnv(context), name: `git ${verb}` });
  const stderr = redact(result.stderr);
  if (result.exitCode === null || !exits.includes(result.exitCode)) throw new GitError(verb, result.exitCode, stderr);
  return { exitCode: result.exitCode, stdout: result.stdout, stderr };
}

/** A command's output as text, without its last newline. */
export async function gitText(context: GitContext, command: GitCommand): Promise<string> {
  return (await runGit(context, command)).stdout.toString().replace(/\n$/, "");
}

/** A command's output as the fields that `separator` ends. */
export async function gitFields(context: GitContext, command: GitCommand, separator = "\0"): Promise<string[]> {
  const fields = (await runGit(context, command)).stdout.toString().split(separator);
  if (fields.at(-1) === "") fields.pop();
  return fields;
}

/** The same context with more pins or settings. */
export function extendGit(
  context: GitContext,
  { pins, settings = [] }: Pick<GitContext, "pins" | "settings">,
): GitContext {
  return { ...context, pins: { ...context.pins, ...pins }, settings: [...(context.settings ?? []), ...settings] };
}

const LOCATES_GIT_FILES =
  /^(XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|GIT_EXEC_PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/;

/** The baseline, plus the variables that tell git where its own config, programs and certificates are. */
export function gitBaselineEnv(env: LooseEnv = process.env): Env {
  return { ...baselineEnv(env), ...filterEnv(env, (name) => LOCATES_GIT_FILES.test(name)) };
}

const NEVER_PROMPT: Env = {
  GIT_TERMINAL_PROMPT: "0",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GIT_EDITOR: "false",
  LC_ALL: "C",
};

function gitEnv({ env = gitBaselineEnv(), pins, settings = [] }: GitContext): Env {
  // A trace would copy headers and URLs into the output that we report.
  const inherited = filterEnv(
    withoutGitRepositoryEnv(env),
    (name) => !/^GIT_(TRACE|CURL_VERBOSE|\w+_PATHSPECS)/.test(name),
  );
  // An askpass program is a way to supply a token, so one that was passed on purpose stays.
  return mergeEnv({ GIT_ASKPASS: "" }, inherited, NEVER_PROMPT, gitSettingsEnv(settings), pins);
}
