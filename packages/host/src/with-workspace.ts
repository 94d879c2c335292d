import { resolve } from "node:path";
import type { GitConfigInput } from "@treelease/git-provider";
import { TreeleaseError } from "@treelease/resource-contract";
import { assertSupportedPlatform } from "@treelease/system";
import type { Workspace, WorkspaceRequest } from "./api.js";
import { DEFAULT_NAME } from "./bindings.js";
import { gitBinding } from "./config/checkouts.js";
import { HostContext } from "./context.js";
import { hostOf } from "./host.js";
import { fromWorkingDir, realPathOf, stateDirIn } from "./paths.js";
import { locateStateDir, makeStateDirPrivate } from "./state-dir.js";

/** The git provider's config, with a request and a place for state. The default mode is `fresh`. */
export interface WithWorkspaceOptions extends GitConfigInput, Omit<WorkspaceRequest, "mode" | "binding"> {
  /** Default: `treelease` in the XDG state folder. */
  stateDir?: string | undefined;
}

/**
 * Calls `use` in a workspace of `checkout`. If it returns, the workspace is released; if it throws, the workspace is
 * retained. Git and `setup` run with this process's environment.
 */
export async function withWorkspace<T>(
  options: WithWorkspaceOptions,
  use: (workspace: Workspace) => T | Promise<T>,
): Promise<T> {
  assertSupportedPlatform();
  const {
    stateDir: given,
    scopeId,
    workId,
    executionId,
    branch,
    base,
    fetch,
    params,
    sandbox,
    log,
    signal,
    ...config
  } = options ?? {};
  if (!isPath(config.checkout) || !isPath(given ?? ".") || typeof use !== "function") {
    throw new TreeleaseError(
      "resource_invalid",
      "withWorkspace needs a callback, and paths as checkout and stateDir.",
      {
        hint: 'Call it as withWorkspace({ checkout: "." }, async ({ dir, env }) => { ... }).',
      },
    );
  }
  const configDir = fromWorkingDir();
  const [stateDir, checkout] = await Promise.all([
    locateStateDir(stateDirIn({ stateDir: given }, configDir, process.env)),
    realPathOf(resolve(configDir, config.checkout)).catch(() => config.checkout),
  ]);
  await makeStateDirPrivate(stateDir);
  const written = Object.entries({ ...config, checkout }).filter(([, value]) => value !== undefined);
  const bindings = { [DEFAULT_NAME]: gitBinding(Object.fromEntries(written)) };
  const context = new HostContext({
    config: { bindings },
    stateDir,
    configDir,
    implicitCheckout: checkout,
    isShortLived: true,
  });
  const host = hostOf(context, { background: false });
  try {
    return await host.withWorkspace(
      { scopeId, workId, executionId, branch, base, fetch, params, sandbox, log, signal },
      use,
    );
  } finally {
    await host.maintain();
    await host.close();
  }
}

function isPath(value: unknown): boolean {
  return typeof value === "string" && /^[^\0]+$/.test(value);
}
