import type { ObjectFormat } from "@treelease/git";
import { isTreeleaseError, TreeleaseError } from "@treelease/resource-contract";
import { notAuthorized } from "../access/authority.js";
import { isObjectId, refsNamedBy } from "../access/revision.js";
import type { RepositoryUrl } from "../access/url.js";
import { basicAuthorization } from "../network/connect.js";
import { type HttpRequest, type HttpResponse, type HttpSession, unreachable } from "../network/session.js";
import { DELIMITER, FLUSH, packets, readPackets } from "./packets.js";

export interface Login {
  username: string;
  password: string;
}

export interface Tip {
  commit: string;
  /** What to ask for: for an annotated tag, the tag itself. */
  wanted: string;
}

// Some forges serve git's protocol only to a client that calls itself git.
export const USER_AGENT = "git/2.39 (treelease)";
const LISTING_LIMITS = { bytes: 256 * 2 ** 20 };
/** Whoever takes a pack bounds its size, by the room that there is. */
const PACK_LIMITS = { bytes: Number.POSITIVE_INFINITY, stalls: 60 };
const [PACK_BAND, PROGRESS_BAND, ERROR_BAND] = [1, 2, 3];
const VERSION_0_FEATURES = ["multi_ack_detailed", "side-band-64k", "thin-pack", "ofs-delta", "no-progress"];

/**
 * A repository on a server, over git's smart HTTP in versions 2 and 0. This process makes the requests and passes
 * the pack on through a pipe, so git gets no credential, no URL and no network, and there is no port to misuse.
 */
export class Remote {
  readonly #http: HttpSession;
  readonly #repository: RepositoryUrl;
  readonly #secrets: string[];
  #authorization: { header: string; mayFollow: (url: URL) => boolean } | undefined;
  #service: URL;
  #features = new Set<string>();

  constructor(http: HttpSession, repository: RepositoryUrl, login: Login | undefined) {
    this.#http = http;
    this.#repository = repository;
    this.#service = new URL(`${repository.remote}/git-upload-pack`);
    const header = login && basicAuthorization(login.username, login.password);
    const mayFollow = (url: URL): boolean => url.href.replace(/(\.git)?\/info\/refs\?.*$/, "") === repository.url;
    this.#authorization = header ? { header, mayFollow } : undefined;
    this.#secrets = login && header ? [header.slice("Basic ".length), login.password] : [];
  }

  /** Known after the first request. */
  get objectFormat(): ObjectFormat {
    return this.#features.has("object-format=sha256") ? "sha256" : "sha1";
  }

  /** Where a revision stands, or undefined if there is no such ref. A commit's id is taken at its word. */
  async resolve(rev: string): Promise<Tip | undefined> {
    if (!isObjectId(rev)) return (await this.findRefs(refsNamedBy(rev)))[0];
    await this.discover();
    return rev.length === (this.objectFormat === "sha1" ? 40 : 64) ? { commit: rev, wanted: rev } : undefined;
  }

  /** Those of these refs that exist, in the order given. No other is kept in memory. */
  async findRefs(names: readonly string[]): Promise<Tip[]> {
    const ids = new Map<string, string>();
    const note = (line: string): void => {
      const [id = "", name = "", ...attributes] = line.split(" ");
      if (!isObjectId(id) || !names.includes(name.replace(/\^\{\}$/, ""))) return;
      ids.set(name, id);
      const peeled = attributes.find((attribute) => attribute.startsWith("peeled:"))?.slice("peeled:".length);
      if (isObjectId(peeled)) ids.set(`${name}^{}`, peeled);
    };
    await this.discover(note);
    if (this.#features.has("version 2")) {
      const body = this.#command("ls-refs", ["peel", ...names.map((name) => `ref-prefix ${name}`)]);
      await this.#readLines(await this.#post(body, LISTING_LIMITS), note);
    }
    return names.flatMap((name) => {
      const wanted = ids.get(name);
      return wanted ? [{ commit: ids.get(`${name}^{}`) ?? wanted, wanted }] : [];
    });
  }

  /** The pack of one commit without its history, less what the commit `have` already brings. */
  async *fetchPack({ wanted }: Tip, have: string | undefined): AsyncGenerator<Buffer> {
    const depth = [...(have ? [`shallow ${have}`] : []), "deepen 1"];
    const haves = [...(have ? [`have ${have}`] : []), "done"];
    const asked = VERSION_0_FEATURES.filter((feature) => this.#features.has(feature));
    const body = this.#features.has("version 2")
      ? this.#command("fetch", ["thin-pack", "no-progress", "ofs-delta", ...depth, `want ${wanted}`, ...haves])
      : packets([["want", wanted, ...asked, ...this.#formatLine()].join(" "), ...depth]) + FLUSH + packets(haves);
    for await (const payloads of this.#read(await this.#post(body, PACK_LIMITS))) {
      // An empty packet only keeps the connection alive while the server counts.
      const data = payloads.filter((payload) => payload[0] === PACK_BAND && payload.length > 1);
      const pieces = data.map((payload) => payload.subarray(1));
      yield* pieces.length > 1 ? [Buffer.concat(pieces)] : pieces;
    }
  }

  /** Throws unless the server would hand out this commit now. It costs an empty pack. */
  async confirm(commit: string): Promise<void> {
    for await (const _ of this.fetchPack({ commit, wanted: commit }, commit)) return;
    throw unreachable(this.#service, "it sent no pack");
  }

  /** The first request, which shows that the repository can be read. In version 0 it also lists the refs. */
  async discover(onRef?: (line: string) => void): Promise<void> {
    const response = await this.#http.send({
      url: new URL(`${this.#repository.remote}/info/refs?service=git-upload-pack`),
      // A cache on the way must not answer for the forge: its answer is the proof of access.
      headers: { "user-agent": USER_AGENT, "git-protocol": "version=2", accept: "*/*", pragma: "no-cache" },
      authorization: this.#authorization,
      limits: LISTING_LIMITS,
    });
    this.#assertAnswered(response);
    // A sign-in page, or a site that is no forge.
    if (!response.contentType.startsWith("application/x-git-upload-pack")) throw notAuthorized(this.#repository.url);
    if (!response.isAuthorized) this.#authorization = undefined;
    this.#service = new URL("../git-upload-pack", response.url);
    await this.#readLines(response, (line) => {
      const [ref = "", features] = line.split("\0");
      if (features !== undefined) this.#features = new Set(features.split(" "));
      else if (/^(version 2|object-format=sha(1|256))$/.test(line)) this.#features.add(line);
      onRef?.(ref);
    });
  }

  #command(name: string, lines: string[]): string {
    return packets([`command=${name}`, ...this.#formatLine()]) + DELIMITER + packets(lines) + FLUSH;
  }

  #formatLine(): string[] {
    return this.objectFormat === "sha1" ? [] : [`object-format=${this.objectFormat}`];
  }

  async #post(body: string, limits: HttpRequest["limits"]): Promise<HttpResponse> {
    const headers = {
      "user-agent": USER_AGENT,
      "content-type": "application/x-git-upload-pack-request",
      accept: "application/x-git-upload-pack-result",
      ...(this.#features.has("version 2") && { "git-protocol": "version=2" }),
    };
    const authorization = this.#authorization;
    const response = await this.#http.send({ url: this.#service, headers, body, authorization, limits });
    this.#assertAnswered(response);
    return response;
  }

  #assertAnswered({ status, url, isThrottled }: HttpResponse): void {
    // Some forges answer a client that asks too often with 403, which says nothing of its access.
    if (isThrottled) throw unreachable(url, "it limits how often it may be asked");
    if ([401, 403, 404, 410, 451].includes(status)) throw notAuthorized(this.#repository.url);
    if (status !== 200) throw unreachable(url, `it answered ${status}`);
  }

  async #readLines(response: HttpResponse, onLine: (line: string) => void): Promise<void> {
    for await (const payloads of this.#read(response)) {
      for (const payload of payloads) onLine(payload.toString().replace(/\n$/, ""));
    }
  }

  async *#read(response: HttpResponse): AsyncGenerator<Buffer[]> {
    try {
      for await (const payloads of readPackets(response.body)) {
        const complaint = payloads.find((data) => data[0] === ERROR_BAND || data.toString("latin1", 0, 4) === "ERR ");
        if (complaint) throw this.#complaintOf(complaint.toString());
        yield payloads.filter((payload) => payload[0] !== PROGRESS_BAND);
      }
    } catch (error) {
      throw isTreeleaseError(error) ? error : unreachable(response.url, error);
    }
  }

  #complaintOf(text: string): Error {
    const missing = /(?:not our ref|want) ([0-9a-f]{40,64})/.exec(text)?.[1];
    if (missing) return noSuchRevision(this.#repository.url, missing);
    const scrubbed = this.#secrets.reduce((said, secret) => said.replaceAll(secret, "***"), text);
    return new Error(`it said ${JSON.stringify(scrubbed.replace(/^ERR |\p{C}/gu, "").slice(0, 200))}`);
  }
}

export function noSuchRevision(url: string, rev: string): TreeleaseError {
  const what = rev === "HEAD" ? "default branch, or no commit yet" : `branch, tag or commit ${JSON.stringify(rev)}`;
  return new TreeleaseError("resource_not_found", `${url} has no ${what}.`, {
    hint: "Name a branch or a tag that exists there, or give a commit's id in full.",
    reason: "no_such_revision",
  });
}
