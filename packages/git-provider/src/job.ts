import { type GitContext, gitBaselineEnv } from "@treelease/git";
import {
  type Env,
  filterEnv,
  isReservedEnvName,
  LEASE_ENV,
  type Log,
  mergeEnv,
  type ResourceBinding,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import { type Checkout, openCheckout } from "./checkout/open.js";
import { type BindingConfig, resolveConfig } from "./config/resolve.js";
import type { Services } from "./services.js";

/** One request, normalised: everything that the steps of an acquisition or a refill need. */
export interface Job {
  services: Services;
  config: BindingConfig;
  checkout: Checkout;
  scopeId: string;
  sandboxed: boolean;
  /** Where room is short, spares give way to a workspace, and never to another spare. */
  purpose: "workspace" | "spare";
  /** The environment of our git commands and the base of setup's. A `.env` has no say in it. */
  env: Env;
  /** The names in `env` that the binding granted. */
  grantedEnv: string[];
  /** Git in the user's checkout. */
  git: GitContext;
  log: Log;
  signal: AbortSignal | undefined;
}

export interface JobRequest extends ResourceBinding {
  log?: Log | undefined;
  signal?: AbortSignal | undefined;
}

export async function startJob(services: Services, scopeId: string, request: JobRequest): Promise<Job> {
  const { signal, hostEnv = {} } = request;
  const config = await resolveConfig(request.config, services.configDir);
  const env = providerEnv(hostEnv);
  const checkout = await openCheckout(services, config.checkout, { env, signal });
  const log: Log = (text) => {
    try {
      request.log?.(text);
    } catch {
      // A closed log must not undo the workspace that it describes.
    }
  };
  const git = { cwd: checkout.dir, env, signal };
  return {
    services,
    config,
    checkout,
    scopeId,
    purpose: "workspace",
    sandboxed: request.sandboxed === true,
    env,
    grantedEnv: Object.keys(hostEnv),
    git,
    log,
    signal,
  };
}

export function providerEnv(hostEnv: Env): Env {
  return mergeEnv(
    gitBaselineEnv(),
    filterEnv(withoutGitRepositoryEnv(hostEnv), (name) => !isReservedEnvName(name)),
  );
}

/** The same job under another signal. */
export function withSignal(job: Job, signal: AbortSignal | undefined): Job {
  return { ...job, signal, git: { ...job.git, signal } };
}

/** Git that writes for a site bears its marker, so that recovery can stop it if we are killed first. */
export function markedGit(job: Pick<Job, "env" | "signal">, siteId: string, cwd: string): GitContext {
  return { cwd, env: { ...job.env, [LEASE_ENV.marker]: siteId }, signal: job.signal };
}
