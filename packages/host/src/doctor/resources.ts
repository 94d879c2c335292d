import type { LeaseInfo } from "@treelease/git-provider";
import type { LeaseFate } from "@treelease/resource-contract";
import type { Failure } from "../api.js";
import type { HostContext } from "../context.js";
import { readReport } from "../maintenance/reports.js";
import { count, type Diagnosis } from "./diagnosis.js";

/** The leases that wait for something, and how the last passes went. The gravest state is the one reported. */
export async function checkResources(host: HostContext): Promise<Diagnosis> {
  const [{ leases }, reconcile, storage, sweep] = await Promise.all([
    (await host.providers.git.get()).list(),
    readReport(host, "reconcile"),
    readReport(host, "storage"),
    readReport(host, "sweep"),
  ]);
  const fates = [...leases.map(fateOf), ...(reconcile?.fates ?? [])];
  const linesOf = (...wanted: LeaseFate["fate"][]): string[] =>
    fates.filter(({ fate }) => wanted.includes(fate)).map(describe);
  const failed = (state: string, failures: Failure[] = []): string[] =>
    failures.map(({ source, message }) => `${state} ${source}: ${message}`);
  const passFailures = [...(reconcile?.failures ?? []), ...(storage?.failures ?? [])];
  const states = [
    [
      "warn",
      "cleanup_failed",
      linesOf("cleanup_failed", "damaged"),
      "Mend the cause; each reconcile pass tries again.",
    ],
    ["warn", "reconcile_failed", failed("reconcile_failed", passFailures), passFailures[0]?.hint],
    ["warn", "sweep_failed", failed("sweep_failed", sweep?.failures), sweep?.failures[0]?.hint],
    [
      "info",
      "retained",
      linesOf("retained", "kept"),
      "See them with treelease list, and decide with treelease review list.",
    ],
    [
      "info",
      "spare_kept",
      (sweep?.kept ?? []).map((it) => `kept ${it.mode} ${it.ref} ${it.reason}: ${it.why}`),
      "Save or push what they hold, and the next sweep removes them.",
    ],
  ] as const;
  const swept = (sweep?.removed ?? []).map(({ mode, ref, reason }) => `swept ${mode} ${ref} ${reason}`);
  const [level = "ok", state = "ok", , hint] = states.find(([, , lines]) => lines.length > 0) ?? [];
  const lastSweep = sweep
    ? `last sweep at ${sweep.at} removed ${sweep.removed.length} and kept ${sweep.kept.length}`
    : "no sweep yet";
  const detail = `${count(fates.length, "lease")}, ${linesOf("retained", "kept").length} retained; ${lastSweep}`;
  return { level, state, detail, hint, items: [...states.flatMap(([, , lines]) => lines), ...swept] };
}

function fateOf({ ref, mode, state, kept, reason = state, detail, expiresAt }: LeaseInfo): LeaseFate {
  const fate = state === "cleanup_failed" ? state : kept ? "kept" : state === "retained" ? state : "live";
  return { ref, mode, fate, reason, detail, until: kept ? undefined : expiresAt };
}

function describe({ fate, mode, ref, reason, detail, until }: LeaseFate): string {
  const head = [fate, mode, ref, reason, until && `until ${until}`].filter(Boolean).join(" ");
  return detail ? `${head}: ${detail}` : head;
}
