import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { sh } from "@treelease/fixtures";
import { TreeleaseError } from "@treelease/resource-contract";
import { describe, expect, onTestFinished, test } from "vitest";
import { createAgentTools, WORKER_GUIDANCE } from "../src/index.js";
import { authority, services } from "./server.js";

const SERVER = [fileURLToPath(new URL("server.js", import.meta.url)), "serve"];
const definitions = (tools) =>
  tools.map(({ name, title, description, inputSchema, annotations }) => ({
    ...{ name, title, description, inputSchema, annotations },
  }));

async function connect(options = {}) {
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(new StdioClientTransport({ command: process.execPath, args: SERVER, stderr: "ignore" }));
  onTestFinished(() => client.close());
  return client;
}

describe("in process", () => {
  const [source, worktree] = createAgentTools(services);

  test("takes its authority from the turn, and refuses one in the arguments", async () => {
    const other = { tenant: "t", principal: "other" };
    expect((await source.call({ url: "u" }, { authority: other })).value.dir).toBe("/views/t/other");
    for (const extra of [{ authority }, { tenant: "t" }, { principal: "p" }, { worker: 1 }, { holdSeconds: 1e9 }]) {
      const { value } = await source.call({ url: "u", ...extra }, { authority: other });
      expect(value.error).toMatchObject({ code: "resource_invalid", permanent: true });
    }
  });

  test.each([
    [undefined, "expected object"],
    [{ action: "delete" }, "action"],
    [{ action: "create" }, "create needs url"],
    [{ action: "release" }, "release needs id"],
    [{ action: "resume", id: "a", commit: "b" }, "resume takes no commit"],
    [{ action: "create", url: "u".repeat(3000) }, "url"],
  ])("says what is wrong with bad arguments (%#)", async (input, message) => {
    const { isError, value } = await worktree.call(input, { authority });
    expect(isError).toBe(true);
    expect(value.error.message).toContain(message);
  });

  test("takes null for an argument left out, and tells the runtime what the model need not know", async () => {
    const result = await worktree.call({ action: "create", url: "u", commit: null, id: null }, { authority });
    expect(result.value).toMatchObject({ id: "wt-1", limitBytes: 100, freshness: "fresh" });
    expect(result.value.instructions.renew).toContain('{"action":"renew","id":"wt-1"}');
    expect(result.sandbox).toEqual({ writable: ["/w"], readOnly: ["/w/.git/config"] });
    expect(result.text).not.toMatch(/\.git\/config|tenant/);
  });

  test("bounds a list of changes, and gives its true length", async () => {
    const { value } = await worktree.call({ action: "changes", id: "wt-1" }, { authority });
    expect(value).toMatchObject({ count: 5000, paths: { length: 200 } });
    expect(value).not.toHaveProperty("allowance");
  });

  test.each([
    new TreeleaseError("resource_exhausted", "9 GiB used by secret", { hint: "secret", reason: "pool_full" }),
    new Error("EACCES: open '/state/secret'"),
  ])("keeps the host's accounting from the model: $message", async (error) => {
    const heard = [];
    const reference = { get: () => Promise.reject(error) };
    const [failing] = createAgentTools({ ...services, reference, onError: (seen) => heard.push(seen) });
    const { isError, text } = await failing.call({ url: "u" }, { authority });
    expect(isError).toBe(true);
    expect(text).not.toMatch(/secret|GiB/);
    expect(heard).toEqual([error]);
  });
});

describe("over MCP", () => {
  test.each([
    ["the handshake", {}],
    ["discovery", { versionNegotiation: { mode: "auto" } }],
  ])("has the definitions, results and refusals of the in-process tools, after %s", async (_how, options) => {
    const [client, tools] = [await connect(options), createAgentTools(services)];
    expect(client.getInstructions()).toBe(WORKER_GUIDANCE);
    for (const [index, input] of [
      [0, { url: "u" }],
      [0, { url: "u", principal: "other" }],
      [1, { action: "create", url: "u" }],
      [1, { action: "renew" }],
    ]) {
      const { isError, value, text } = await tools[index].call(input, { authority });
      const result = await client.callTool({ name: tools[index].name, arguments: input });
      expect(result).toMatchObject({ isError, structuredContent: value, content: [{ type: "text", text }] });
    }
    expect(definitions((await client.listTools()).tools)).toEqual(definitions(tools));
  });

  test("reports progress, and passes a cancellation on", async () => {
    const [client, cancel, heard] = [await connect(), new AbortController(), []];
    const onprogress = ({ message }) => heard.push(message) && cancel.abort();
    const call = (url, options) => client.callTool({ name: "reference_source", arguments: { url } }, options);
    await expect(call("slow", { signal: cancel.signal, onprogress })).rejects.toThrow();
    expect(heard).toEqual(["fetching: 2 KiB"]);
    expect((await call("u")).structuredContent.commit).toBe("1 cancelled");
  });

  test("returns when its input ends, having printed nothing of its own", async () => {
    const env = { NODE: process.execPath, SERVER: SERVER[0] };
    expect(await sh("/", 'echo "not json" | "$NODE" "$SERVER" serve 2>&1', env)).toBe("ended");
  });
});
