import { writeFile } from "node:fs/promises";
import { request as forward } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { serveOnLoopback, tempDir } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { parseRepositoryUrl } from "../src/access/url.js";
import { Context } from "../src/context.js";
import { admittedAddresses } from "../src/network/guard.js";
import { proxyFor } from "../src/network/host-settings.js";
import { FLUSH, packets } from "../src/remote/packets.js";
import { Remote } from "../src/remote/remote.js";
import { toSettings } from "../src/settings.js";
import { createForge, TOKEN } from "./harness.js";

// The guard is only asked. Nothing here connects to the addresses that it is shown.
describe("the address guard", () => {
  const ask = (url, addresses, options = {}, isProxied = false) =>
    admittedAddresses(
      { allowOrigins: new Set(), resolver: async () => addresses, ...options },
      new URL(url),
      isProxied,
    );
  const refused = { reason: "destination_refused" };

  it.each([
    ...["0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.2", "169.254.1.1", "172.31.0.1", "192.168.0.1", "224.0.0.1"],
    ...["::", "::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::", "ff02::1"],
  ])("refuses a name that resolves to %s", async (address) => {
    await expect(ask("https://forge.test", [address])).rejects.toMatchObject(refused);
  });

  it.each(["https://2130706433", "https://0x7f.1", "https://[::ffff:7f00:1]", "http://forge.test", "file:///a"])(
    "refuses %s",
    async (url) => {
      await expect(ask(url, ["93.184.216.34"])).rejects.toMatchObject(refused);
    },
  );

  it("keeps only the public addresses of a name", async () => {
    const open = ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"];
    expect(await ask("https://forge.test", ["10.0.0.1", ...open])).toEqual(open);
  });

  it("lets a listed origin and the policy admit more, and the policy refuse", async () => {
    const allowOrigins = new Set(["https://forge.test"]);
    expect(await ask("https://forge.test", ["10.0.0.1"], { allowOrigins })).toEqual(["10.0.0.1"]);
    await expect(ask("https://forge.test:8443", ["10.0.0.1"], { allowOrigins })).rejects.toMatchObject(refused);
    const policy = ({ address }) => address === "10.0.0.1";
    expect(await ask("http://forge.test", ["10.0.0.1", "10.0.0.2"], { policy })).toEqual(["10.0.0.1"]);
    await expect(ask("https://forge.test", ["93.184.216.34"], { policy })).rejects.toMatchObject(refused);
  });

  it("leaves a name to the proxy only for a listed origin", async () => {
    await expect(ask("https://forge.test", [], {}, true)).rejects.toThrow(/could not be resolved/);
    expect(await ask("https://forge.test", [], { allowOrigins: new Set(["https://forge.test"]) }, true)).toEqual([]);
  });
});

describe("the transport", () => {
  function resolveHead(url, options, login?) {
    const settings = toSettings({ stateDir: "unused", pool: undefined, env: {}, resolver: async () => [], ...options });
    return new Context(settings).withHttp({ signal: undefined }, (http) =>
      new Remote(http, parseRepositoryUrl(url), login).resolve("HEAD"),
    );
  }
  async function serve(listener) {
    const server = await serveOnLoopback(listener);
    onTestFinished(() => server.close());
    return server;
  }
  const found = { commit: expect.stringMatching(/^\w{40}$/) };
  const loopback = { resolver: async () => ["127.0.0.1"], policy: ({ address }) => address === "127.0.0.1" };

  it("connects to the address that it checked, and verifies the name against the host's authorities", async () => {
    const server = await createForge({ tlsName: "forge.test" });
    await server.addRepository("app");
    const url = `https://forge.test:${server.port}/app`;
    await expect(resolveHead(url, { resolver: loopback.resolver })).rejects.toThrow(/not allowed/);
    expect(server.connections).toBe(0);
    await expect(resolveHead(url, loopback)).rejects.toThrow(/self.signed/);

    const HOME = await tempDir();
    await writeFile(join(HOME, ".gitconfig"), `[http]\nsslCAInfo = ${server.caFile}\n`);
    for (const env of [{ GIT_SSL_CAINFO: server.caFile }, { SSL_CERT_FILE: server.caFile }, { HOME }]) {
      const answers = [["127.0.0.1"]];
      expect(await resolveHead(url, { ...loopback, env, resolver: async () => answers.pop() ?? [] })).toMatchObject(
        found,
      );
    }
    await expect(resolveHead(url.replace("forge", "other"), { ...loopback, env: { HOME } })).rejects.toThrow(
      /altnames/,
    );
  });

  it("tunnels through the host's proxy, to the checked address", async () => {
    const server = await createForge({ tlsName: "forge.test" });
    await server.addRepository("app");
    const proxy = await serve(() => {});
    const tunnels = [];
    proxy.server.on("connect", (request, socket) => {
      tunnels.push([request.url, request.headers["proxy-authorization"]]);
      const upstream = connect(server.port, "127.0.0.1").on("error", () => {});
      socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    const env = { HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${proxy.port}`, SSL_CERT_FILE: server.caFile };
    const origin = `https://forge.test:${server.port}`;
    expect(await resolveHead(`${origin}/app`, { ...loopback, env })).toMatchObject(found);
    expect(await resolveHead(`${origin}/app`, { allowOrigins: [origin], env })).toMatchObject(found);
    expect(await resolveHead(`${origin}/app`, { ...loopback, env: { ...env, no_proxy: ".test" } })).toMatchObject(
      found,
    );
    const login = `Basic ${btoa("me:p@ss")}`;
    expect(tunnels).toEqual([
      [`127.0.0.1:${server.port}`, login],
      [`forge.test:${server.port}`, login],
    ]);
  });

  it.each([
    [403, "allowOrigins"],
    [407, "user name and password"],
  ])("says how to satisfy a proxy that answers %i", async (status, hint) => {
    const proxy = await serve(() => {});
    proxy.server.on("connect", (_request, socket) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`));
    const asking = resolveHead("https://forge.test/app", { ...loopback, env: { https_proxy: proxy.origin } });
    await expect(asking).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
  });

  it("forwards plain http through the proxy", async () => {
    const server = await createForge();
    await server.addRepository("app");
    const proxy = await serve((request, response) => {
      const { pathname, search } = new URL(request.url);
      const { method, headers } = request;
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      request.pipe(forward(server.origin + pathname + search, { method, headers }, relay));
    });
    const options = { allowOrigins: ["http://forge.test"], env: { http_proxy: proxy.origin } };
    expect(await resolveHead("http://forge.test/app", options)).toMatchObject(found);
  });

  it("reads no_proxy as curl does", () => {
    const isProxied = (url, no_proxy) =>
      proxyFor(new URL(url), { https_proxy: "proxy.test:3128", no_proxy }) !== undefined;
    const exempt = ["*", "b.test", "x, .b.test", "A.B.TEST:443"];
    expect(exempt.filter((entry) => isProxied("https://a.b.test", entry))).toEqual([]);
    expect([isProxied("https://ab.test", "b.test"), isProxied("https://10.1.1.1", "10.0.0.0/8")]).toEqual([
      true,
      false,
    ]);
  });

  it.each([
    ["a listing that is cut short", `${packets(["version 2"])}00`, /cut short/],
    ["something that is not git's protocol", "<html>", /not in git's protocol/],
    [
      "a complaint that repeats the password",
      packets([`ERR bad ${TOKEN} \u001b[2J`]) + FLUSH,
      /said "bad \*\*\* \[2J"/,
    ],
  ])("names the fault in %s", async (_what, body, message) => {
    const { origin } = await serve((_request, response) =>
      response.writeHead(200, { "content-type": "application/x-git-upload-pack-advertisement" }).end(body),
    );
    const login = { username: "robot", password: TOKEN };
    await expect(resolveHead(`${origin}/app`, { allowOrigins: [origin] }, login)).rejects.toThrow(message);
  });

  it("gives up on an answer that trickles for ever", async () => {
    const { origin } = await serve((_request, response) => {
      response.writeHead(200, { "content-type": "application/x-git-upload-pack-advertisement" });
      const timer = setInterval(() => response.write(FLUSH), 10);
      response.on("close", () => clearInterval(timer));
    });
    const asking = resolveHead(`${origin}/app`, { allowOrigins: [origin], stallSeconds: 0.1 });
    await expect(asking).rejects.toThrow(/took more than 1 s|silent/);
  });

  it("stops following a loop of redirects", async () => {
    const server = await createForge();
    server.redirect("app", `${server.origin}/app`);
    await expect(resolveHead(`${server.origin}/app`, { allowOrigins: [server.origin] })).rejects.toThrow(/more than 5/);
  });
});
