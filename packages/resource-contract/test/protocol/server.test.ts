import { PassThrough } from "node:stream";
import { createFolderProvider, tempDir } from "@treelease/fixtures";
import { expect, it, onTestFinished, vi } from "vitest";
import { serveProvider } from "../../src/protocol/index.js";

/** A host that writes the bytes itself, as one in another language would. */
function serve() {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveProvider(createFolderProvider, { input, output });
  onTestFinished(() => void input.end());
  let received = "";
  output.on("data", (chunk) => (received += chunk));
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    input.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  const next = (matches) =>
    vi.waitUntil(
      () =>
        received
          .split(/Content-Length: \d+\r\n\r\n/)
          .filter(Boolean)
          .map((body) => JSON.parse(body))
          .find(matches),
      20_000,
    );
  const call = (method, params, id = `${Math.random()}`) => {
    send({ id, method, params });
    return next((message) => message.id === id);
  };
  return { input, served, send, next, call };
}

const owner = { scopeId: "s", workId: "w", executionId: "e" };

it("serves a whole lease to a host that speaks the documented messages", async () => {
  const { call, send, next } = serve();
  const context = { stateDir: await tempDir(), configDir: null };
  expect((await call("initialize", { protocolVersion: 1, context })).result).toEqual({
    protocolVersion: 1,
    capabilities: { validate: false, sweep: false, settled: false },
  });
  const { result } = await call("provider.acquire", { callId: 7, owner, config: {}, statusId: "j", mode: null });
  expect((await next(({ method }) => method === "host.log")).params).toEqual({
    callId: 7,
    text: "Made an empty folder.\n",
  });
  const reconciled = call("provider.reconcile", { callId: 8, statusId: "j" });
  const question = await next(({ method }) => method === "host.status");
  expect(question.params).toEqual({ callId: 8, owner });
  send({ id: question.id, result: { execution: "completed", work: "completed", excluded: true } });
  expect((await reconciled).result.leases).toMatchObject([{ ref: result.ref, fate: "removed" }]);
});

it("refuses calls that are out of order, of another version, or incomplete", async () => {
  const { call } = serve();
  const context = { stateDir: await tempDir() };
  const refusal = async (method, params) => (await call(method, params)).error;
  expect((await refusal("provider.acquire", { owner })).message).toMatch(/before initialize/);
  expect((await refusal("initialize", { protocolVersion: 2, context })).data.reason).toBe("protocol_version");
  await call("initialize", { protocolVersion: 1, context });
  expect((await refusal("initialize", { protocolVersion: 1, context })).message).toMatch(/twice/);
  expect(await refusal("provider.acquire", {})).toMatchObject({ code: -32000, data: { code: "resource_invalid" } });
  expect((await refusal("provider.reconcile", {})).message).toMatch(/no statusId/);
  expect((await refusal("provider.explode", {})).code).toBe(-32601);
});

it.each([
  ["is no message", "hello\r\n\r\n", /not a JSON-RPC message/],
  ["is too long", Buffer.concat([Buffer.from("Content-Length: 99999999\r\n\r\n"), Buffer.alloc(2 ** 26)]), /64 MiB/],
])("ends with an error on input that %s", async (_what, bytes, message) => {
  const { input, served } = serve();
  input.write(bytes);
  await expect(served).rejects.toThrow(message);
});
