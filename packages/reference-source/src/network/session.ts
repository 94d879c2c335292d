import { Agent, type ClientRequest, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { formatBytes, isTreeleaseError, messageOf, TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { hasErrno, untilAborted } from "@treelease/system";
import type { Settings } from "../settings.js";
import { openSocket, proxiedHost, proxyHeaders, type Target } from "./connect.js";
import { noteReceived } from "./garbage.js";
import { admittedAddresses, type GuardSettings } from "./guard.js";
import type { HostSettings } from "./host-settings.js";

export interface HttpRequest {
  url: URL;
  headers?: Record<string, string> | undefined;
  /** Makes it a POST, which follows no redirect. */
  body?: string | undefined;
  /** Sent to `url`, and after a redirect only to where `mayFollow` says that it is still the same repository. */
  authorization?: { header: string; mayFollow: (url: URL) => boolean } | undefined;
  limits?: Partial<typeof DEFAULT_LIMITS> | undefined;
}

export interface HttpResponse {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  contentType: string;
  /** Whether the authorization was sent there. */
  isAuthorized: boolean;
  isThrottled: boolean;
  body: AsyncIterable<Buffer>;
}

const MAX_REDIRECTS = 5;
/** `stalls` is the time for the whole answer, in units of `stallSeconds`: a trickle must end too. */
const DEFAULT_LIMITS = { bytes: 32 * 2 ** 20, stalls: 10 };

/** The requests of one operation. Each origin passes the guard, and connections are reused until `close`. */
export class HttpSession {
  readonly #settings: GuardSettings & Pick<Settings, "stallSeconds">;
  readonly #host: HostSettings;
  readonly #signal: AbortSignal | undefined;
  readonly #origins = new Map<string, { target: Target; agent: Agent }>();
  readonly #sockets = new Set<Socket>();

  constructor(settings: GuardSettings & Pick<Settings, "stallSeconds">, host: HostSettings, signal?: AbortSignal) {
    this.#settings = settings;
    this.#host = host;
    this.#signal = signal;
    signal?.addEventListener("abort", this.close);
  }

  async send({ url, authorization, limits, ...rest }: HttpRequest): Promise<HttpResponse> {
    for (let hops = 0; ; hops++) {
      const headers = { ...rest.headers, ...(authorization && { authorization: authorization.header }) };
      const response = await this.#sendOnce(url, headers, rest.body).catch((error) => this.#fail(url, error));
      const { statusCode: status = 0, headers: answered } = response;
      const { location = "", "content-type": contentType = "" } = answered;
      if (status < 300 || status > 308 || location === "" || rest.body !== undefined) {
        const body = this.#read(url, response, { ...DEFAULT_LIMITS, ...limits });
        const isToldToWait = "retry-after" in answered || answered["x-ratelimit-remaining"] === "0";
        const isThrottled = status === 429 || (status === 403 && isToldToWait);
        return { url, status, contentType, isAuthorized: authorization !== undefined, isThrottled, body };
      }
      response.destroy();
      if (hops === MAX_REDIRECTS) this.#fail(url, new Error(`it redirects more than ${MAX_REDIRECTS} times`));
      if (!URL.canParse(location, url.href)) this.#fail(url, new Error("it redirects to something that is no URL"));
      url = Object.assign(new URL(location, url), { username: "", password: "" });
      if (!authorization?.mayFollow(url)) authorization = undefined;
    }
  }

  /** The first address that was admitted for an origin. */
  addressOf(origin: string): string | undefined {
    return this.#origins.get(origin)?.target.addresses[0];
  }

  close = (): void => {
    this.#signal?.removeEventListener("abort", this.close);
    for (const socket of this.#sockets) socket.destroy(new Error("the connection was closed"));
  };

  async #sendOnce(url: URL, headers: Record<string, string>, body: string | undefined): Promise<IncomingMessage> {
    const { target, agent } = this.#origins.get(url.origin) ?? (await untilAborted(this.#admit(url), this.#signal));
    throwIfAborted(this.#signal);
    const forwarder = url.protocol === "http:" ? target.proxy : undefined;
    const outgoing: ClientRequest = request({
      agent,
      method: body === undefined ? "GET" : "POST",
      path: (forwarder ? `http://${proxiedHost(target)}` : "") + url.pathname + url.search,
      headers: { ...headers, host: url.host, "accept-encoding": "gzip", ...(forwarder && proxyHeaders(forwarder)) },
    });
    try {
      return await this.#unlessStalled(
        new Promise((resolve, reject) => outgoing.on("response", resolve).on("error", reject).end(body)),
      );
    } catch (error) {
      // The server may close an idle connection just as it is used again.
      if (outgoing.reusedSocket && hasErrno(error, "ECONNRESET", "EPIPE")) return this.#sendOnce(url, headers, body);
      throw error;
    }
  }

  async #admit(url: URL): Promise<{ target: Target; agent: Agent }> {
    const route = /^https?:$/.test(url.protocol)
      ? await this.#host.routeTo(url)
      : { proxy: undefined, trust: undefined };
    const addresses = await this.#unlessStalled(admittedAddresses(this.#settings, url, route.proxy !== undefined));
    const target = { ...route, url, addresses };
    const track = (socket: Socket): void => {
      this.#sockets.add(socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket)));
    };
    const agent = Object.assign(new Agent({ keepAlive: true }), {
      createConnection(_options: unknown, done: (error: Error | null, socket?: Socket) => void): void {
        openSocket(target, track).then((socket) => done(null, socket), done);
      },
    });
    this.#origins.set(url.origin, { target, agent });
    return { target, agent };
  }

  async *#read(url: URL, response: IncomingMessage, limits: typeof DEFAULT_LIMITS): AsyncGenerator<Buffer> {
    const maxSeconds = limits.stalls * this.#settings.stallSeconds;
    const deadlineMs = performance.now() + maxSeconds * 1000;
    const isZipped = /^(x-)?gzip$/i.test(response.headers["content-encoding"] ?? "");
    const chunks = (isZipped ? pipeline(response, createGunzip(), () => {}) : response)[Symbol.asyncIterator]();
    try {
      for (let bytes = 0; ;) {
        const { done, value } = await this.#unlessStalled<IteratorResult<Buffer>>(chunks.next());
        if (done) return;
        bytes += value.length;
        noteReceived(value.length);
        if (bytes > limits.bytes) throw new Error(`its answer is larger than ${formatBytes(limits.bytes)}`);
        if (performance.now() > deadlineMs) throw new Error(`its answer took more than ${maxSeconds} s`);
        yield value;
      }
    } catch (error) {
      this.#fail(url, error);
    } finally {
      response.destroy();
    }
  }

  // Only our own waiting is timed, so a slow disk on this side is never taken for a silent server.
  #unlessStalled<T>(step: Promise<T>): Promise<T> {
    const { stallSeconds } = this.#settings;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`it was silent for ${stallSeconds} s`)), stallSeconds * 1000);
      step.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  #fail(url: URL, error: unknown): never {
    throwIfAborted(this.#signal);
    throw isTreeleaseError(error) ? error : unreachable(url, error instanceof AggregateError ? error.errors[0] : error);
  }
}

export function unreachable(url: URL, why: unknown): TreeleaseError {
  return new TreeleaseError("resource_unavailable", `The request to ${url.origin} failed: ${messageOf(why)}.`, {
    hint: "Check the network, the proxy and certificate settings and the server's status, then try again.",
    reason: "remote_unavailable",
  });
}
