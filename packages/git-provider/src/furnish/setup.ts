import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { findHook } from "@treelease/git";
import { type Env, LEASE_ENV, mergeEnv, TreeleaseError } from "@treelease/resource-contract";
import { digestOf, digestOfFile, mapConcurrently, writeAtomically } from "@treelease/system";
import type { GitData } from "../api.js";
import { type Facts, readText } from "../checkout/facts.js";
import type { Job } from "../job.js";
import { type Site, workTreeOf } from "../site/site.js";
import { runCommand, shell } from "./command.js";
import { adoptingOutput } from "./output.js";

export interface SetupOutcome {
  setup: GitData["setup"];
  failure?: string | undefined;
}

/** Runs setup unless it has succeeded here with this command and these watched files. */
export async function runSetup(job: Job, site: Site, layer: Env, { isNew }: { isNew: boolean }): Promise<SetupOutcome> {
  const { setup, setupWhen, setupTimeoutMs } = job.config;
  if (setup === undefined) return { setup: undefined };
  const stampFile = setupStampOf(site);
  const wanted = await fingerprintInputs(site, setup, setupWhen);
  if (wanted === undefined) {
    job.log("Skipping setup: none of the files in setupWhen is here.\n");
    return { setup: "skipped" };
  }
  if ((await readText(stampFile)) === wanted) return { setup: "current" };

  job.log("Running setup.\n");
  // A run that fails half way leaves the workspace fit for neither the old inputs nor the new.
  await rm(stampFile, { force: true });
  const failure = await adoptingOutput(job, site, isNew, () =>
    runCommand({
      name: "setup",
      ...shell(setup),
      cwd: site.dir,
      env: mergeEnv(job.env, layer),
      timeoutMs: setupTimeoutMs,
      log: job.log,
      signal: job.signal,
    }),
  );
  if (failure !== undefined) return { setup: "failed", failure };
  // Taken afterwards, as setup may rewrite a watched lock file.
  await writeAtomically(stampFile, (await fingerprintInputs(site, setup, setupWhen)) ?? "", { durable: false });
  return { setup: "ran" };
}

/** Runs the checkout's post-checkout hook in a new worktree, as `git worktree add` does. */
export async function runCheckoutHook(job: Job, facts: Facts, site: Site, commit: string): Promise<void> {
  const hook = await findHook("post-checkout", {
    config: facts.config,
    topLevel: job.checkout.dir,
    commonDir: job.checkout.commonDir,
  });
  if (hook === undefined) return;
  const failure = await adoptingOutput(job, site, true, () =>
    runCommand({
      name: "post-checkout hook",
      program: hook,
      args: ["0".repeat(commit.length), commit, "1"],
      cwd: site.dir,
      env: { ...job.env, [LEASE_ENV.marker]: site.id, GIT_TERMINAL_PROMPT: "0" },
      timeoutMs: job.config.setupTimeoutMs,
      log: job.log,
      signal: job.signal,
    }),
  );
  if (failure === undefined) return;
  throw new TreeleaseError("resource_unavailable", `The repository's ${failure}`, {
    hint: `Mend ${hook}; its output is in the log. If it needs a variable, name that in passEnv.`,
    reason: "hook_failed",
  });
}

export function setupStampOf(site: Site): string {
  return join(workTreeOf(site).gitDir, "treelease-setup");
}

async function fingerprintInputs(site: Site, command: string, watched: readonly string[]): Promise<string | undefined> {
  const digests = await mapConcurrently(watched, 8, async (path) => {
    const stats = await stat(join(site.dir, path)).catch(() => undefined);
    return stats && (stats.isFile() ? digestOfFile(join(site.dir, path)) : "present");
  });
  return watched.length > 0 && !digests.some(Boolean) ? undefined : digestOf([command, watched, digests]);
}
