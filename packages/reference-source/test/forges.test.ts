import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { canTestPool, serveOnLoopback } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { packets } from "../src/remote/packets.js";
import { alice, read, usePool } from "./harness.js";

const PACK_START = packets(["packfile"]);
const afterPackStart = (text) => (body) =>
  Buffer.from(body.toString("latin1").replace(PACK_START, PACK_START + text), "latin1");

describe.skipIf(!(await canTestPool()))("a forge that is not plain git http-backend", () => {
  const setUpPool = usePool();

  /** Puts a front before the git server. `front.answer` may answer by itself, and `front.edit` change a body. */
  async function setUp() {
    const world = await setUpPool();
    const front = { answer: (_request, _response) => undefined, edit: (body) => body, encoding: undefined };
    const server = await serveOnLoopback(async (request, response) => {
      const sent = await buffer(request);
      if (front.answer(request, response)) return;
      const { method, headers, url } = request;
      const real = await fetch(world.server.origin + url, { method, headers, body: sent.length ? sent : undefined });
      const edited = front.edit(Buffer.from(await real.arrayBuffer()));
      const body = front.encoding ? gzipSync(edited) : edited;
      const encoding = front.encoding && { "content-encoding": front.encoding };
      response.writeHead(real.status, {
        "content-type": real.headers.get("content-type") ?? "text/plain",
        ...encoding,
      });
      // Chunks that cut through packets and their lengths.
      for (let start = 0; start < body.length; start += 7) response.write(body.subarray(start, start + 7));
      response.end();
    });
    onTestFinished(() => server.close());
    const reference = world.open({ allowOrigins: [server.origin], refreshCooldownSeconds: 0 });
    const get = (name = "app") => reference.get({ authority: alice, url: `${server.origin}/${name}` });
    return { ...world, front, get, origin: server.origin };
  }

  it.each(["gzip", "x-gzip", undefined])("may send keep-alives and progress, encoded as %s", async (encoding) => {
    const { server, front, get } = await setUp();
    await server.addRepository("app");
    Object.assign(front, { encoding, edit: afterPackStart(`0005\x010005\x02${packets(["\x02Counting"])}0004`) });
    expect(await read((await get()).dir)).toBe("app\n");
  });

  it("may serve only git, uncached, and only under the name with .git, also a private repository", async () => {
    const { server, front, get, grant, origin } = await setUp();
    await server.addRepository("app", { readers: ["robot"] });
    await grant(alice, origin);
    front.answer = ({ url, headers, method }, response) => {
      const isCacheable = method === "GET" && headers.pragma !== "no-cache";
      if (!headers["user-agent"].startsWith("git/") || isCacheable) return response.writeHead(200).end("<html>");
      if (!url.includes(".git/")) return response.writeHead(301, { location: url.replace("app", "app.git") }).end();
    };
    expect(await get()).toMatchObject({ visibility: "private" });
  });

  it.each([401, 403, 404])("may hide a private repository behind %i", async (status) => {
    const { server, front, get, grant, origin } = await setUp();
    await server.addRepository("app", { readers: ["robot"] });
    front.answer = ({ headers }, response) => !headers.authorization && response.writeHead(status).end("Not found");
    await expect(get()).rejects.toMatchObject({ reason: "not_authorized" });
    await grant(alice, origin);
    expect(await get()).toMatchObject({ visibility: "private" });
  });

  it.each([
    [429, {}],
    [403, { "retry-after": "60" }],
  ])("may throttle with %i, which is an outage and no refusal", async (status, headers) => {
    const { server, front, get } = await setUp();
    await server.addRepository("app");
    await get();
    front.answer = (_request, response) => response.writeHead(status, headers).end();
    expect(await get()).toMatchObject({
      freshness: "stale",
      refreshError: { message: expect.stringMatching(/how often/) },
    });
  });

  it("may fail inside a pack, and its words are reported", async () => {
    const { server, front, get } = await setUp();
    const repository = await server.addRepository("app");
    const { commit } = await get();
    await repository.commit({ later: "x" });
    front.edit = afterPackStart(packets(["\x03out of memory"]));
    expect(await get()).toMatchObject({ commit, refreshError: { message: expect.stringContaining("out of memory") } });
  });
});
