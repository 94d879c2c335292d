import { realpath } from "node:fs/promises";
import {
  DEFAULT_DISPOSABLE,
  describeInspection,
  type Inspection,
  type InspectOptions,
  inspect,
  type LooseFileOptions,
  readConfig,
  readRegisteredDir,
} from "@treelease/git";
import { type Env, filterEnv, LEASE_ENV, messageOf } from "@treelease/resource-contract";
import { digestOf, mountsInside, pathExists, unlessMissing } from "@treelease/system";
import type { InspectionSummary } from "../api.js";
import { readPlaced } from "../furnish/placed.js";
import { providerEnv } from "../job.js";
import { type CleanupPolicy, type Lease, startOf } from "../ledger/lease.js";
import { refPrefixOfRescue } from "../rescue/store.js";
import type { Services } from "../services.js";
import { isSiteMounted, type Site, workTreeOf } from "../site/site.js";

/** What a caller brings to cleanup. */
export interface CleanupOptions {
  hostEnv?: Env | undefined;
  signal?: AbortSignal | undefined;
}

/** Asks the inspector about a lease's workspace, unless something makes the question itself unsafe. */
export async function examine(services: Services, lease: Lease, options: CleanupOptions): Promise<Inspection> {
  const [obstacle, criteria] = await Promise.all([
    findObstacle(services, lease.site).catch(messageOf),
    inspectOptions(services, lease, options),
  ]);
  return obstacle === undefined ? inspect(workTreeOf(lease.site), criteria) : { state: "unknown", reason: obstacle };
}

export async function inspectOptions(
  services: Services,
  lease: Lease,
  options: CleanupOptions,
): Promise<InspectOptions> {
  const { site, policy, mergeTarget, rescuing, rescueId } = lease;
  // A removal that was cut short can leave only the admin directory, whose commits the finished rescue has.
  const isLeftOver = rescueId !== undefined && rescueId === rescuing && !(await pathExists(site.dir));
  return {
    ...(await looseFileOptions(services, site, policy, cleanupCall(lease, options))),
    start: startOf(lease) ?? "HEAD",
    base: mergeTarget,
    ignoredPrefix: rescuing && !isLeftOver ? refPrefixOfRescue(rescuing) : undefined,
    survivor: site.kind === "clone" ? site.commonDir : undefined,
  };
}

export async function looseFileOptions(
  services: Services,
  site: Site,
  { disposable }: Pick<CleanupPolicy, "disposable">,
  { env, signal }: { env: Env; signal: AbortSignal | undefined },
): Promise<LooseFileOptions> {
  const [untouched, config] = await Promise.all([
    readPlaced(services, site),
    // A clone's own filters never run; the checkout's, which wrote its files, say whether they have changed.
    site.kind === "clone" ? readConfig({ cwd: site.checkout, env, signal }).catch(() => undefined) : undefined,
  ]);
  return {
    env,
    signal,
    untouched,
    disposable: [...DEFAULT_DISPOSABLE, ...disposable],
    trustedSettings: config?.matching(/^filter\./),
  };
}

/** Cleanup's git bears the lease's marker, so that if we are killed the next pass stops it, and does not take it for a user. */
export function cleanupCall({ site, policy }: Lease, options: CleanupOptions) {
  return { env: { ...providerEnv(grantedEnv(policy, options)), [LEASE_ENV.marker]: site.id }, signal: options.signal };
}

/** Of the host's variables, those that this lease's binding granted. */
export function grantedEnv(policy: CleanupPolicy, { hostEnv = {} }: CleanupOptions): Env {
  return filterEnv(hostEnv, (name) => policy.grantedEnv.includes(name));
}

export function summarizeInspection(services: Services, inspection: Inspection): InspectionSummary {
  const { bytes, fingerprint } =
    inspection.state === "unsaved" ? inspection : { bytes: 0, fingerprint: digestOf(inspection) };
  const detail = inspection.state === "unknown" ? inspection.reason : describeInspection(inspection);
  return { state: inspection.state, detail, bytes, fingerprint, inspectedAt: new Date(services.now()).toISOString() };
}

/** Why a site cannot be judged or deleted now. */
export async function findObstacle(services: Services, site: Site): Promise<string | undefined> {
  const [[mounted], isThere, hasCheckout, registeredDir] = await Promise.all([
    mountsInside(site.dir),
    pathExists(site.dir),
    pathExists(site.commonDir),
    site.kind === "worktree" ? readRegisteredDir(workTreeOf(site).gitDir) : undefined,
  ]);
  if (mounted !== undefined) return `Something is mounted at ${mounted}.`;
  if (!isThere && !(await isSiteMounted(services, site)))
    return `The file system at ${site.mountPoint} is not mounted.`;
  if (!hasCheckout && isThere) return `Its repository ${site.commonDir} is missing.`;
  if (registeredDir === undefined || registeredDir === site.dir) return undefined;
  // After a move of the whole state directory, git still has the old path, and nothing else is there.
  const isOldPath = isThere && ((await unlessMissing(realpath(registeredDir))) ?? site.dir) === site.dir;
  return isOldPath ? undefined : `It was moved to ${registeredDir}.`;
}
