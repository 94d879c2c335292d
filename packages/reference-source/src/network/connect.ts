import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { unescape as decodeEscapes } from "node:querystring";
import { connect as connectTls } from "node:tls";
import { TreeleaseError } from "@treelease/resource-contract";
import { hostOf, portOf } from "./addresses.js";
import type { Route } from "./host-settings.js";

export interface Target extends Route {
  url: URL;
  /** Admitted by the guard. Empty only with a proxy, which then resolves the name. */
  addresses: string[];
}

/** A socket on which to send requests for the target. Every socket made on the way is told to `onSocket`. */
export async function openSocket(target: Target, onSocket: (socket: Socket) => void): Promise<Socket> {
  const { url, proxy, addresses } = target;
  const secure = (socket: Socket, peer: URL): Socket => {
    onSocket(socket);
    if (peer.protocol !== "https:") return socket;
    const host = hostOf(peer);
    const servername = isIP(host) ? undefined : host;
    const tls = connectTls({ socket, host, servername, secureContext: target.trust, rejectUnauthorized: true });
    onSocket(tls);
    return tls;
  };
  if (!proxy) {
    const found = addresses.map((address) => ({ address, family: isIP(address) }));
    const lookup: LookupFunction = (_name, _options, done) => process.nextTick(done, null, found);
    return secure(
      connect({ host: hostOf(url), port: portOf(url), lookup, autoSelectFamily: true, noDelay: true }),
      url,
    );
  }

  const toProxy = secure(connect({ host: hostOf(proxy), port: portOf(proxy), noDelay: true }), proxy);
  if (url.protocol === "http:") return toProxy;
  const path = proxiedHost(target);
  const headers = { host: path, ...proxyHeaders(proxy) };
  const tunnel = request({ method: "CONNECT", path, headers, createConnection: () => toProxy }).end();
  const [{ statusCode }] = (await once(tunnel, "connect")) as [IncomingMessage];
  if (statusCode !== 200) throw proxyRefusal(target, statusCode);
  return secure(toProxy, url);
}

function proxyRefusal({ url, addresses }: Target, status: number | undefined): TreeleaseError {
  const hint =
    status === 407
      ? "Put the proxy's user name and password in its URL. Only basic authentication is spoken."
      : addresses.length > 0
        ? `It was given the checked address. If it admits only names, add ${url.origin} to reference.allowOrigins.`
        : "Ask the proxy's operator to admit that host, or add it to no_proxy.";
  const message = `The request to ${url.origin} failed: the proxy answered ${status}.`;
  return new TreeleaseError("resource_unavailable", message, { hint, reason: "remote_unavailable" });
}

/** The proxy is given the address that was checked, so that it cannot resolve the name to another. */
export function proxiedHost({ url, addresses }: Target): string {
  const address = addresses.find((candidate) => isIP(candidate) === 4) ?? addresses[0] ?? hostOf(url);
  return `${isIP(address) === 6 ? `[${address}]` : address}:${portOf(url)}`;
}

export function proxyHeaders({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { "proxy-authorization": basicAuthorization(decodeEscapes(username), decodeEscapes(password)) };
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}
