import {
  type ConfigProblem,
  isReservedEnvName,
  isValidEnvName,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import { type DeclaredBinding, isObject } from "../bindings.js";
import type { Path } from "./diagnostics.js";

/** The variables that a binding may not pass or set. The binding need not have the right shape. */
export function findEnvProblems({ path, binding }: DeclaredBinding, secretNames: readonly string[]): ConfigProblem[] {
  const passed = (["resource", "executor"] as const).flatMap((part) => {
    const names: unknown = binding[part]?.passEnv;
    return (Array.isArray(names) ? names : []).flatMap((name: unknown, index) => {
      if (typeof name !== "string") return [];
      const at = [...path, part, "passEnv", index];
      if (!secretNames.includes(name)) return checkName(name, at, "pass_env");
      const hint = "Remove it, or keep that password in a variable of its own.";
      return [{ path: at, code: "pass_env_secret", message: "holds a password of reference.credentials", hint }];
    });
  });
  const env = binding.executor?.env;
  const names = isObject(env) ? Object.keys(env) : [];
  return [...passed, ...names.flatMap((name) => checkName(name, [...path, "executor", "env", name], "env"))];
}

function checkName(name: string, path: Path, kind: "pass_env" | "env"): ConfigProblem[] {
  if (!isValidEnvName(name)) {
    const hint = "Give one whole name, of letters, digits and underscores, with no value or pattern.";
    return [{ path, code: `${kind}_invalid`, message: "is not the name of a variable", hint }];
  }
  if (!isReservedEnvName(name) && Object.hasOwn(withoutGitRepositoryEnv({ [name]: "" }), name)) return [];
  const hint = "Remove it: Treelease sets TREELEASE_* itself, and git's repository variables would misdirect git.";
  return [{ path, code: `${kind}_reserved`, message: "is a reserved variable", hint }];
}
