import { TreeleaseError, throwIfAborted } from "../errors.js";
import type { ResourceProvider } from "../provider.js";
import { type CallParams, METHODS } from "./messages.js";
import { type Callbacks, type ConnectOptions, ProviderProcess } from "./process.js";
import { parseReconciled, parseResource, parseSwept, parseValidated } from "./shapes.js";

export type ConnectedProvider = Required<ResourceProvider>;

/** A provider in another process, which starts on the first call, and again on the next one after it dies. */
export function connectProvider(options: ConnectOptions): ConnectedProvider {
  let current: ProviderProcess | undefined;
  let isClosed = false;

  async function call(method: string, params: Omit<CallParams, "callId">, callbacks: Callbacks = {}): Promise<unknown> {
    throwIfAborted(callbacks.signal);
    if (isClosed) {
      throw new TreeleaseError("resource_unavailable", `The provider ${options.name ?? options.command} is closed.`, {
        hint: "Connect to it again.",
        permanent: true,
        reason: "closed",
      });
    }
    try {
      if (!current?.isAlive) current = new ProviderProcess(options);
    } catch (error) {
      // Only the code: Node's own message may quote a variable's value.
      const why = `could not be started (${(error as NodeJS.ErrnoException).code ?? "out of descriptors"})`;
      throw new TreeleaseError("resource_unavailable", `The provider ${options.name ?? options.command} ${why}.`, {
        hint: "Check its command, its arguments and its directory.",
        reason: "provider_died",
      });
    }
    return current.call(method, params, callbacks);
  }

  return {
    validate: async ({ config, mode, sandboxed }) =>
      parseValidated((await call(METHODS.validate, { config, mode, sandboxed }, { needs: "validate" })) ?? {}),
    acquire: async ({ owner, config, hostEnv, sandboxed, mode, params, judge, log, signal }) => {
      const fields = { owner, config, hostEnv, sandboxed, mode, params, statusId: judge?.statusId };
      return parseResource(await call(METHODS.acquire, fields, { status: judge?.status, log, signal }));
    },
    lookup: async ({ owner, config, hostEnv, sandboxed, ref, judge, signal }) => {
      const fields = { owner, config, hostEnv, sandboxed, ref, statusId: judge?.statusId };
      return parseResource(await call(METHODS.lookup, fields, { status: judge?.status, signal }));
    },
    reconcile: async ({ statusId, owner, background, hostEnv, status, signal }) =>
      parseReconciled(await call(METHODS.reconcile, { statusId, owner, background, hostEnv }, { status, signal })),
    sweep: async ({ statusId, dryRun, hostEnv, status, signal }) =>
      parseSwept(
        (await call(METHODS.sweep, { statusId, dryRun, hostEnv }, { status, signal, needs: "sweep" })) ?? { dryRun },
      ),
    settled: async () => {
      if (current?.isAlive) await current.call(METHODS.settled, {}, { needs: "settled" });
    },
    close: async () => {
      isClosed = true;
      await current?.close();
    },
  };
}
