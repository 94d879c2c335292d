import type { LeaseFate } from "@treelease/resource-contract";
import type { HostContext } from "../context.js";

/** Tells listeners of each new fate, and has the next one-shot pass come no later than the next expiry. */
export async function announceFates(host: HostContext, provider: string, fates: readonly LeaseFate[]): Promise<void> {
  const now = host.now();
  let nextExpiry = Number.POSITIVE_INFINITY;
  for (const fate of fates) {
    const key = leaseKey(provider, fate);
    const state = `${fate.fate} ${fate.reason} ${fate.until}`;
    if (fate.fate !== "live" && host.announced.get(key) !== state) {
      host.events.emit({ ...fate, type: "released", provider });
    }
    if (fate.fate === "live" || fate.fate === "released" || fate.fate === "removed") host.announced.delete(key);
    else host.announced.set(key, state);
    if (fate.fate === "retained" && fate.until) nextExpiry = Math.min(nextExpiry, Date.parse(fate.until));
  }
  if (nextExpiry < now + host.schedule.intervalMs.reconcile) await host.schedule.bringForward("reconcile", nextExpiry);
}

/** After a whole pass: a lease that it did not report is live again or gone. */
export function forgetOtherFates(host: HostContext, provider: string, fates: readonly LeaseFate[]): void {
  const reported = new Set(fates.map((fate) => leaseKey(provider, fate)));
  for (const key of host.announced.keys()) {
    if (key.startsWith(`${provider}/`) && !reported.has(key)) host.announced.delete(key);
  }
}

function leaseKey(provider: string, { ref }: LeaseFate): string {
  return `${provider}/${ref}`;
}
