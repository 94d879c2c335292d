import { readFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import type { ServerContext, StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { SourceProgress } from "@treelease/reference-source";
import { formatBytes } from "@treelease/resource-contract";
import { createAgentTools } from "./agent-tools.js";
import type { AgentTool, McpOptions } from "./api.js";
import { WORKER_GUIDANCE } from "./guidance.js";

/** Serves the tools to one client, under one authority. Resolves when the client has gone and its calls have ended. */
export async function serveMcp(options: McpOptions): Promise<void> {
  const { authority, worker, projectDir, signal } = options;
  // On its own stdio the process is only this server, which runs beside every agent. Its garbage is small and
  // short-lived, yet V8 would grow the young generation to 32 MB or more for it.
  if (!options.input) setFlagsFromString("--semi-space-growth-factor=1");
  const [{ McpServer }, { serveStdio, StdioServerTransport }, manifest] = await Promise.all([
    import("@modelcontextprotocol/server"),
    import("@modelcontextprotocol/server/stdio"),
    readFile(new URL("../package.json", import.meta.url), "utf8"),
  ]);
  const tools = createAgentTools(options);
  const running = new Set<Promise<unknown>>();

  function createServer(): InstanceType<typeof McpServer> {
    const server = new McpServer(
      { name: "treelease", version: JSON.parse(manifest).version },
      { instructions: WORKER_GUIDANCE, capabilities: { tools: { listChanged: false } } },
    );
    for (const tool of tools) {
      const { name, title, description, annotations } = tool;
      const config = { title, description, annotations, inputSchema: advertisedOnly(tool) };
      server.registerTool(name, config, async (input, { mcpReq }) => {
        const turn = { authority, worker, projectDir, signal: mcpReq.signal, onProgress: progressFor(mcpReq) };
        const call = tool.call(input, turn);
        running.add(call);
        const { isError, value, text } = await call.finally(() => running.delete(call));
        return { isError, structuredContent: value, content: [{ type: "text", text }] };
      });
    }
    return server;
  }

  const { promise: ended, resolve } = Promise.withResolvers<void>();
  const end = (): void => resolve();
  // `serveStdio` takes over the transport's `onclose`, and offers no other word of the end.
  class Transport extends StdioServerTransport {
    override close(): Promise<void> {
      return super.close().finally(end);
    }
  }
  if (signal?.aborted) return;
  signal?.addEventListener("abort", end);
  const transport = new Transport(options.input, options.output);
  const handle = serveStdio(createServer, { transport, onerror: options.onError });
  await ended;
  signal?.removeEventListener("abort", end);
  await handle.close();
  await Promise.allSettled(running);
}

/** The tool checks its own arguments, so that both backends refuse in the same words. */
function advertisedOnly({ inputSchema }: AgentTool): StandardSchemaWithJSON {
  const jsonSchema = { input: () => inputSchema, output: () => inputSchema };
  return { "~standard": { version: 1, vendor: "treelease", validate: (value) => ({ value }), jsonSchema } };
}

function progressFor(request: ServerContext["mcpReq"]): ((progress: SourceProgress) => void) | undefined {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return ({ phase, receivedBytes }) => {
    const message = receivedBytes === undefined ? phase : `${phase}: ${formatBytes(receivedBytes)}`;
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone ends the call by its signal.
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
