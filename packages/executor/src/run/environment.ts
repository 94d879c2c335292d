import {
  baselineEnv,
  type Env,
  filterEnv,
  isReservedEnvName,
  isValidEnvName,
  LEASE_ENV,
  mergeEnv,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import type { RunRequest } from "../api.js";

/** The variables that tell a command which run it is. */
export const RUN_ENV = {
  /** Marks the run's own processes. A lease's marker would not do: executions of one work share a lease. */
  marker: "TREELEASE_RUN",
  scopeId: "TREELEASE_SCOPE_ID",
  workId: "TREELEASE_WORK_ID",
  executionId: "TREELEASE_EXECUTION_ID",
} as const;

const LEASE_NAMES: readonly string[] = Object.values(LEASE_ENV);

/** A command's whole environment, lowest layer first. */
export function environmentOf(request: RunRequest, place: { dir: string; env: Env }, marker: string): Env {
  const { owner, passEnv = [] } = request;
  // A run started from inside a workspace must not pass for one of that lease's processes.
  const baseline =
    request.inheritEnv && !request.sandbox
      ? filterEnv(withoutGitRepositoryEnv(process.env), (name) => !LEASE_NAMES.includes(name))
      : baselineEnv();
  const providerLayer = filterEnv(
    place.env,
    (name) =>
      isValidEnvName(name) && (!isReservedEnvName(name) || LEASE_NAMES.includes(name)) && isEnvValue(place.env[name]),
  );
  const passed = filterEnv(process.env, (name) => passEnv.includes(name));
  return mergeEnv(baseline, providerLayer, request.env, passed, request.secrets, request.trustedEnv, {
    PWD: place.dir,
    [RUN_ENV.marker]: marker,
    [RUN_ENV.scopeId]: owner.scopeId,
    [RUN_ENV.workId]: owner.workId,
    [RUN_ENV.executionId]: owner.executionId,
  });
}

export function isEnvValue(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}
