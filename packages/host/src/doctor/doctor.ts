import { toTreeleaseError } from "@treelease/resource-contract";
import type { DoctorCheck, DoctorReport } from "../api.js";
import type { HostContext } from "../context.js";
import type { Diagnosis } from "./diagnosis.js";
import { checkBindings, checkGit, checkSandboxing } from "./machine.js";
import { checkRecords, checkRescues } from "./records.js";
import { checkResources } from "./resources.js";
import { checkPool, checkReference, checkWorktrees } from "./storage.js";

const CHECKS: Record<DoctorCheck["name"], (host: HostContext) => Promise<Diagnosis>> = {
  resources: checkResources,
  records: checkRecords,
  rescues: checkRescues,
  config: checkBindings,
  git: checkGit,
  sandbox: checkSandboxing,
  pool: checkPool,
  reference: checkReference,
  worktrees: checkWorktrees,
};

/** A check that cannot be made is a warning, and hides no other. */
export async function doctor(host: HostContext): Promise<DoctorReport> {
  const names = Object.keys(CHECKS) as DoctorCheck["name"][];
  const checks = await Promise.all(
    names.map(async (name): Promise<DoctorCheck> => {
      const diagnosis = await CHECKS[name](host).catch((cause: unknown): Diagnosis => {
        const { reason, message, hint } = toTreeleaseError(cause);
        return { level: "warn", state: reason ?? "check_failed", detail: message, hint };
      });
      return { name, ...diagnosis, items: diagnosis.items ?? [] };
    }),
  );
  return { ok: checks.every(({ level }) => level !== "warn"), stateDir: host.stateDir, checks };
}
