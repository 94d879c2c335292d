import { lstat } from "node:fs/promises";
import { type Env, mergeEnv, TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";
import { runCommand, shell } from "../furnish/command.js";
import { readConfiguredEnv } from "../furnish/env.js";
import { providerEnv } from "../job.js";
import type { CleanupPolicy } from "../ledger/lease.js";
import type { Site } from "../site/site.js";
import { type CleanupOptions, grantedEnv } from "./examine.js";

/** Runs teardown as setup was run, and throws if it fails. With the directory gone, or a link in its place, it does not run. */
export async function runTeardown(
  site: Site,
  policy: CleanupPolicy,
  layer: Env,
  options: CleanupOptions,
): Promise<void> {
  if (policy.teardown === undefined || !(await unlessMissing(lstat(site.dir)))?.isDirectory()) return;
  const env = mergeEnv(providerEnv(grantedEnv(policy, options)), await readConfiguredEnv(site.checkout, policy), layer);
  const failure = await runCommand({
    name: "teardown",
    ...shell(policy.teardown),
    cwd: site.dir,
    env,
    timeoutMs: policy.setupTimeoutMs,
    signal: options.signal,
  });
  if (failure === undefined) return;
  throw new TreeleaseError("resource_unavailable", failure, {
    hint: `Run it in ${site.dir} to see why. It is tried again; treelease review can discard the workspace without it.`,
    reason: "teardown_failed",
  });
}
