import {
  type ConfigProblem,
  TreeleaseError,
  type ValidationRequest,
  type ValidationResult,
} from "@treelease/resource-contract";
import { isMode, MODES } from "./modes.js";
import { checkConfig } from "./resolve.js";

type Commands = { setup?: unknown; teardown?: unknown };

export async function validateBinding({ config, mode, sandboxed }: ValidationRequest): Promise<ValidationResult> {
  const written: Commands & { mode?: unknown } = { ...(config as object) };
  const defaultMode = isMode(written.mode) ? written.mode : undefined;
  const problems = await checkConfig(config);
  if (mode && !isMode(mode)) {
    const message = "the executor asks for a mode that the git provider does not have";
    problems.push({ path: [], code: "invalid_mode", message, hint: `Use one of ${MODES.join(", ")}.` });
  }
  if (sandboxed) problems.push(...findSandboxProblems(written, mode || (defaultMode ?? "shared")));
  return { problems, defaultMode };
}

/** Validation can be bypassed, so acquisition asks again before it makes or runs anything. */
export function assertSandboxable(config: Commands, mode: string): void {
  const [problem] = findSandboxProblems(config, mode);
  if (problem) throw new TreeleaseError("resource_unsupported", `Refused: ${problem.message}.`, { hint: problem.hint });
}

function findSandboxProblems(config: Commands, mode: string): ConfigProblem[] {
  const problem = (message: string, hint: string): ConfigProblem => ({
    path: [],
    code: "sandbox_workspace",
    message,
    hint,
  });
  const wrongMode = problem(
    "a sandbox can only be given a clone, as every other mode commits through the checkout's own .git",
    "Use mode clone.",
  );
  const commands = (["setup", "teardown"] as const).filter((name) => config[name] !== undefined);
  return [
    ...(mode === "clone" ? [] : [wrongMode]),
    ...commands.map((name) =>
      problem(
        `${name} would run on the host, in files that the sandbox wrote`,
        `Remove ${name}, and run it as part of the sandboxed command.`,
      ),
    ),
  ];
}
