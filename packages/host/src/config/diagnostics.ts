import { type ConfigProblem, TreeleaseError } from "@treelease/resource-contract";
import type { ConfigDiagnostic } from "./types.js";

const LISTED_PROBLEMS = 10;

export type Path = ConfigProblem["path"];

export function diagnosticsOf(problems: readonly ConfigProblem[], file: string | undefined): ConfigDiagnostic[] {
  return problems.map((problem) => ({ ...problem, at: formatPath(problem.path), file }));
}

/** `bindings.default.resource.passEnv[0]`. An odd key is quoted, so it stays text on a terminal. */
export function formatPath(path: Path): string {
  const parts = path.map((part) => {
    if (typeof part === "number") return `[${part}]`;
    return /^[\w$-]{1,100}$/.test(part) ? `.${part}` : `[${JSON.stringify(part.slice(0, 100))}]`;
  });
  return parts.join("").replace(/^\./, "");
}

export function configError(problems: readonly ConfigDiagnostic[]): TreeleaseError {
  const listed = problems.slice(0, LISTED_PROBLEMS);
  const lines = listed.map(({ at, message }) => (at ? `${at}: ${message}` : message));
  if (problems.length > listed.length) lines.push(`and ${problems.length - listed.length} more`);
  const file = problems[0]?.file;
  return new TreeleaseError(
    "resource_invalid",
    `The config${file ? ` ${file}` : ""} is not valid. ${lines.join("; ")}.`,
    {
      hint: [...new Set(listed.map(({ hint }) => hint))].join(" "),
      reason: "config",
    },
  );
}
