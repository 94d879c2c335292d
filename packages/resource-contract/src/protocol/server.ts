import { isAbsolute } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { CancellationToken, MessageConnection } from "vscode-jsonrpc/node";
import { TreeleaseError } from "../errors.js";
import { checkOwner, type Judge, type ResourceOwner } from "../owner.js";
import type { ProviderFactory, ResourceProvider } from "../provider.js";
import type { Log } from "../resource.js";
import { type CallParams, type InitializeResult, METHODS, PROTOCOL_VERSION } from "./messages.js";
import { fieldsOf, isString, parseStatus } from "./shapes.js";
import { encodeError, openConnection, versionError } from "./wire.js";

export interface ProviderStreams {
  input: Readable;
  output: Writable;
}

type Call = Omit<CallParams, "callId" | "statusId"> & {
  config: unknown;
  judge: Judge | undefined;
  log: Log;
  signal: AbortSignal;
};

const HANDLERS: Record<string, (provider: ResourceProvider, call: Call) => Promise<unknown> | undefined> = {
  [METHODS.validate]: (provider, call) => provider.validate?.(call) ?? unsupported("validate"),
  [METHODS.acquire]: (provider, call) => provider.acquire({ ...call, owner: ownerOf(call) }),
  [METHODS.lookup]: (provider, call) => provider.lookup({ ...call, owner: ownerOf(call), ref: String(call.ref) }),
  [METHODS.reconcile]: (provider, call) => provider.reconcile({ ...call, ...judgeOf(call) }),
  [METHODS.sweep]: (provider, call) => provider.sweep?.({ ...call, ...judgeOf(call) }) ?? unsupported("sweep"),
  [METHODS.settled]: (provider) => provider.settled?.(),
};

/**
 * Serves a provider until the input ends, as it does when the host goes. Running calls are then aborted and awaited,
 * and the provider is closed. Nothing else may write to the output.
 */
export async function serveProvider(
  factory: ProviderFactory,
  { input, output }: ProviderStreams = { input: process.stdin, output: process.stdout },
): Promise<void> {
  let garbage: string | undefined;
  const ended = new Promise((resolve) => input.once("end", resolve).once("close", resolve));
  const connection = openConnection(input, output, (why) => {
    garbage ??= why;
    input.destroy();
  });
  const running = new Map<AbortController, Promise<unknown>>();
  let provider: Promise<ResourceProvider> | undefined;

  connection.onRequest(METHODS.initialize, (params: unknown) =>
    answer(async (): Promise<InitializeResult> => {
      if (provider) throw invalid("initialize was sent twice.");
      provider = Promise.resolve(factory(contextOf(params)));
      const { validate, sweep, settled } = await provider;
      const capabilities = { validate: !!validate, sweep: !!sweep, settled: !!settled };
      return { protocolVersion: PROTOCOL_VERSION, capabilities };
    }),
  );
  for (const [method, handle] of Object.entries(HANDLERS)) {
    connection.onRequest(method, (params: unknown, token: CancellationToken | undefined) => {
      const controller = new AbortController();
      const cancel = (): void => controller.abort(new Error("the host cancelled it"));
      if (token?.isCancellationRequested) cancel();
      else token?.onCancellationRequested(cancel);
      const answered = answer(async () => {
        if (!provider) throw invalid(`${method} was sent before initialize.`);
        return handle(await provider, callOf(connection, params, controller.signal));
      }).finally(() => running.delete(controller));
      running.set(controller, answered);
      return answered;
    });
  }
  connection.listen();

  await ended;
  // This also fails the questions that are waiting for the host, which makes their owners live.
  connection.dispose();
  for (const controller of running.keys()) controller.abort(new Error("the host has gone"));
  await Promise.allSettled(running.values());
  await (await provider?.catch(() => undefined))?.close?.();
  if (garbage) throw invalid(`The host ${garbage}.`);
}

function callOf(connection: MessageConnection, params: unknown, signal: AbortSignal): Call {
  const { callId, statusId, config, ...fields }: Partial<CallParams> = fieldsOf(params);
  const status = async (owner: ResourceOwner) =>
    parseStatus(await connection.sendRequest(METHODS.status, { callId, owner }));
  const notify = async (text: string) => connection.sendNotification(METHODS.log, { callId, text });
  return {
    ...fields,
    config,
    judge: isString(statusId) ? { statusId, status } : undefined,
    // With the host gone there is nobody to tell.
    log: (text) => void notify(text).catch(() => {}),
    signal,
  };
}

function contextOf(params: unknown): Parameters<ProviderFactory>[0] {
  const { protocolVersion, context } = fieldsOf(params);
  if (protocolVersion !== PROTOCOL_VERSION) throw versionError("This provider speaks only");
  const { stateDir, configDir } = fieldsOf(context);
  if (!isString(stateDir) || !isAbsolute(stateDir)) throw invalid("initialize needs an absolute context.stateDir.");
  return { stateDir, configDir: isString(configDir) ? configDir : undefined };
}

function ownerOf({ owner }: Call): ResourceOwner {
  return checkOwner(owner as ResourceOwner);
}

function judgeOf({ judge }: Call): Judge {
  if (judge) return judge;
  throw invalid("The request has no statusId.");
}

async function answer<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw encodeError(error);
  }
}

function unsupported(method: string): never {
  throw new TreeleaseError("resource_unsupported", `This provider has no ${method}.`, {
    hint: "Call only what its capabilities name.",
  });
}

function invalid(message: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, { hint: "Follow the provider protocol.", reason: "protocol" });
}
