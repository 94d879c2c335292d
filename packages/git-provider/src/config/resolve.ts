import { resolve } from "node:path";
import { type ConfigProblem, TreeleaseError } from "@treelease/resource-contract";
import { isMode } from "./modes.js";
import { normalizeRelativePath } from "./paths.js";
import type { GitConfigInput } from "./schema.js";

const GIB = 2 ** 30;

export type BindingConfig = ReturnType<typeof withDefaults>;

/** Checks a binding's config and fills in its defaults. */
export async function resolveConfig(config: unknown, configDir: string | undefined): Promise<BindingConfig> {
  const problems = await checkConfig(config);
  if (problems.length === 0) return withDefaults(config as GitConfigInput, configDir);
  const lines = problems.map(({ path, message }) => `${path.join(".") || "the config"}: ${message}`);
  throw new TreeleaseError("resource_invalid", `The git provider's config is not valid. ${lines.join("; ")}.`, {
    hint: [...new Set(problems.map(({ hint }) => hint))].join(" "),
  });
}

export async function checkConfig(config: unknown): Promise<ConfigProblem[]> {
  // Loading the schema library takes longer than a whole acquisition, so a config that only names its checkout skips it.
  const { checkout, mode = "shared", ...rest }: Record<string, unknown> = { ...(config as object) };
  const isMinimal =
    typeof checkout === "string" && /^[^\0]+$/.test(checkout) && isMode(mode) && Object.keys(rest).length === 0;
  return isMinimal ? [] : (await import("./schema.js")).findConfigProblems(config);
}

export function withDefaults(input: GitConfigInput, configDir = ".") {
  return {
    checkout: resolve(configDir, input.checkout),
    mode: input.mode ?? "shared",
    remote: input.remote ?? "origin",
    namesRemote: input.remote !== undefined && input.remote !== "origin",
    baseBranch: input.baseBranch,
    branchTemplate: input.branchTemplate ?? "agent/work-{work}",
    sign: input.sign ?? false,
    copy: (input.copy ?? []).map(normalizeRelativePath),
    worktreeInclude: input.worktreeInclude,
    setup: input.setup,
    setupWhen: (input.setupWhen ?? []).map(normalizeRelativePath),
    setupTimeoutMs: (input.setupTimeoutSeconds ?? 1800) * 1000,
    teardown: input.teardown,
    dotenv: input.dotenv ?? false,
    ports: input.ports ?? true,
    submodules: input.submodules ?? true,
    sparse: input.sparse?.map(normalizeRelativePath),
    retainFailedSeconds: input.retainFailedSeconds ?? 86_400,
    onUnsaved: input.onUnsaved ?? "rescue",
    rescueMaxBytes: input.rescue?.maxBytes ?? GIB,
    disposable: input.disposable ?? [],
    stopStrays: input.stopStrays ?? "own",
    disk: { fullPercent: input.diskFullPercent ?? 90, reserveBytes: input.diskReserveBytes ?? 10 * GIB },
    fetchTimeoutMs: (input.fetchTimeoutSeconds ?? 300) * 1000,
    lockTimeoutMs: (input.lockTimeoutSeconds ?? 45) * 1000,
    pool: input.pool ?? false,
    spares: input.warm?.spares ?? 1,
    preparesSpares: input.warm?.setup ?? false,
    refillDelayMs: (input.warm?.idleSeconds ?? 1) * 1000,
  };
}
