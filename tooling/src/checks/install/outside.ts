import { delimiter } from "node:path";
import { type Env, filterEnv, withoutGitRepositoryEnv } from "@treelease/resource-contract";
import { runProcess } from "@treelease/system";
import { ROOT } from "../../workspace.js";

/** Runs a program as a user elsewhere would: without this repository's tools or its package manager's settings. */
export async function runOutside(cwd: string, program: string, args: string[], extraEnv: Env = {}): Promise<string> {
  const inherited = filterEnv(
    withoutGitRepositoryEnv(process.env),
    (name) => !/^(p?npm_|NODE_PATH$|INIT_CWD$)/.test(name) || /registry|proxy|cafile|userconfig|cache/.test(name),
  );
  const PATH = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((dir) => !dir.startsWith(ROOT))
    .join(delimiter);
  const result = await runProcess(program, args, { cwd, env: { ...inherited, PATH, ...extraEnv }, timeoutMs: 600_000 });
  const stdout = result.stdout.toString().trimEnd();
  if (result.exitCode === 0) return stdout;
  throw new Error(`${program} ${args.join(" ")} ended with ${result.exitCode}:\n${stdout}\n${result.stderr}`);
}
