import { dirname } from "node:path";
import type { RunResult, SandboxOptions } from "@treelease/executor";
import { checkOwner, mergeEnv, type ResourceOwner, toTreeleaseError } from "@treelease/resource-contract";
import type { RunReport, RunRequest } from "../api.js";
import { checkoutOf } from "../config/checkouts.js";
import type { BindingConfig } from "../config/types.js";
import type { HostContext } from "../context.js";
import { type LiveExecution, liveIn, workKey } from "../journal/records.js";
import { endingOf } from "../journal/status.js";
import { defaultConfigFile, defaultStateDir, resolvePath } from "../paths.js";
import { planAttempt } from "./attempt.js";
import { brokerFor } from "./broker.js";
import { conclude } from "./finish.js";

export async function run(host: HostContext, request: RunRequest): Promise<RunReport> {
  host.calls.assertOpen();
  const attempt = planAttempt(host, request, "run");
  const { owner, binding, sandboxed, naming, mode, params } = attempt;
  const { command, stdio, stdoutToStderr, secrets, resume, log, signal, authority } = request;
  const { bindings } = host;
  const broker = brokerFor(host, { ...attempt, enter: async () => entry });
  if (!broker) log?.("The binding has no resource, so this runs in the current directory.\n");
  const executor = await host.executor.get();
  const view =
    sandboxed && authority ? await (await host.services.reference.get()).view({ authority, signal }) : undefined;
  // The caller's environment holds the passwords of reference source, which no run may have.
  const blanks = bindings.secretNames
    .filter((name) => bindings.inheritsEnv && name in process.env)
    .map((name) => [name, ""]);
  let entry: LiveExecution | undefined;
  let result: RunResult;
  try {
    ({ entry } = await host.journal.begin(owner, { kind: "run", provider: binding.resource?.provider, ...naming }));
    result = await executor.run({
      ...{ owner, command, broker, mode, params, stdio, stdoutToStderr, secrets, resume, log, signal },
      inheritEnv: bindings.inheritsEnv,
      env: mergeEnv(
        Object.fromEntries(blanks),
        binding.executor?.env,
        bindings.pick(binding.executor?.passEnv),
        request.env,
      ),
      sandbox: sandboxed ? { ...sandboxOf(host, binding), views: view && [view.mount] } : undefined,
      timeoutSeconds: request.timeoutSeconds ?? binding.executor?.timeoutSeconds,
    });
  } catch (error) {
    // The refusal may be of a second request for a run that is under way, so the executor's record decides.
    if (entry) await host.journal.letGo(owner, entry).catch(() => {});
    throw toTreeleaseError(error);
  } finally {
    await view?.release();
  }
  return report(host, owner, entry, result);
}

export async function adopt(
  host: HostContext,
  given: ResourceOwner,
  options: { signal?: AbortSignal | undefined } = {},
): Promise<RunReport | undefined> {
  host.calls.assertOpen();
  const owner = checkOwner(given);
  return reportJoined(host, owner, await (await host.executor.get()).adopt(owner, options));
}

export async function cancel(host: HostContext, given: ResourceOwner): Promise<RunReport | undefined> {
  host.calls.assertOpen();
  const owner = checkOwner(given);
  return reportJoined(host, owner, await (await host.executor.get()).cancel(owner));
}

async function reportJoined(
  host: HostContext,
  owner: ResourceOwner,
  result: RunResult | undefined,
): Promise<RunReport | undefined> {
  if (!result) return undefined;
  const entry = liveIn(await host.journal.works.read(workKey(owner)), owner);
  return entry?.kind === "run" ? report(host, owner, entry, result) : { ...result, owner, leases: [] };
}

async function report(
  host: HostContext,
  owner: ResourceOwner,
  entry: LiveExecution,
  result: RunResult,
): Promise<RunReport> {
  if (!result.excluded) await host.journal.letGo(owner, entry).catch(() => {});
  const leases = result.excluded ? await conclude(host, owner, { ...endingOf(result), only: entry }) : [];
  return { ...result, owner, leases };
}

function sandboxOf(host: HostContext, binding: BindingConfig): SandboxOptions {
  const { env, setup, poolPath, stateDir } = host;
  const sandbox = binding.executor?.sandbox;
  const { network, readOnly = [], writable = [] } = typeof sandbox === "object" ? sandbox : {};
  const resolveAll = (paths: readonly string[]): string[] =>
    paths.map((path) => resolvePath(path, setup.configDir, env));
  const checkouts = host.bindings.declared.map((declared) => checkoutOf(declared.binding, setup.configDir, env));
  const ours = [stateDir, defaultStateDir(env), dirname(defaultConfigFile(env)), ...(setup.files ?? []), poolPath];
  const hide = [...new Set([...ours, ...checkouts])].filter((path) => path !== undefined);
  return { network, readOnly: resolveAll(readOnly), writable: resolveAll(writable), hide };
}
