import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { readGitHttpSettings } from "@treelease/git";
import { type LooseEnv, TreeleaseError } from "@treelease/resource-contract";
import { pathExists, unlessMissing } from "@treelease/system";
import { hostOf, isInSubnet, portOf } from "./addresses.js";

/** How this host reaches an origin. */
export interface Route {
  proxy: URL | undefined;
  /** For https. */
  trust: SecureContext | undefined;
}

const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
const MAX_REMEMBERED_ORIGINS = 256;

/** Reads the proxy and certificate settings that git and curl would use, once for each origin. */
export class HostSettings {
  readonly #env: LooseEnv;
  readonly #routes = new Map<string, Route>();
  readonly #trusts = new Map<string | undefined, SecureContext>();

  constructor(env: LooseEnv) {
    this.#env = env;
  }

  async routeTo(url: URL): Promise<Route> {
    const known = this.#routes.get(url.origin);
    if (known) return known;
    const env = this.#env;
    const git = await readGitHttpSettings(url.origin, { ...env, PATH: process.env.PATH });
    const caFile = env.GIT_SSL_CAINFO || git.caFile || env.SSL_CERT_FILE || env.CURL_CA_BUNDLE || undefined;
    const trust = url.protocol === "https:" ? (this.#trusts.get(caFile) ?? (await loadTrust(caFile, env))) : undefined;
    if (trust) this.#trusts.set(caFile, trust);
    const route = { proxy: proxyFor(url, env, git.proxy), trust };
    if (this.#routes.size >= MAX_REMEMBERED_ORIGINS) this.#routes.clear();
    this.#routes.set(url.origin, route);
    return route;
  }
}

export function proxyFor(url: URL, env: LooseEnv, configured?: string): URL | undefined {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const text = (configured ?? (variable(`${url.protocol.slice(0, -1)}_proxy`) || variable("all_proxy")))?.trim();
  if (!text || (variable("no_proxy") ?? "").split(/[\s,]+/).some((entry) => exempts(entry, url))) return undefined;
  const spelled = text.includes("://") ? text : `http://${text}`;
  if (/^https?:/i.test(spelled) && URL.canParse(spelled)) return new URL(spelled);
  throw new TreeleaseError("resource_unsupported", "The configured proxy is not an http or https proxy.", {
    hint: `Set https_proxy to an http proxy, or add ${url.hostname} to no_proxy.`,
  });
}

function exempts(entry: string, url: URL): boolean {
  const host = hostOf(url);
  const name = entry.toLowerCase().replace(/^\*?\./, "");
  const spellings = [host, url.hostname, `${url.hostname}:${portOf(url)}`];
  const isNamed = name !== "" && spellings.some((spelling) => spelling === name || spelling.endsWith(`.${name}`));
  return entry === "*" || isNamed || isInSubnet(host, entry);
}

async function loadTrust(caFile: string | undefined, env: LooseEnv): Promise<SecureContext> {
  const exists = await Promise.all(SYSTEM_BUNDLES.map(pathExists));
  const bundle = caFile ?? SYSTEM_BUNDLES.find((_, index) => exists[index]);
  // Some builds of git name a bundle of their own, which must not hide what the host has added for every program.
  const named = [env.SSL_CERT_FILE, env.CURL_CA_BUNDLE, env.NODE_EXTRA_CA_CERTS].filter((file) => file !== bundle);
  const extras = [...new Set(named), ...(await hashedFilesIn(env.GIT_SSL_CAPATH || env.SSL_CERT_DIR))];
  const texts = await Promise.all([
    bundle === undefined ? rootCertificates.join("\n") : readBundle(bundle),
    ...extras.map((file) => (file ? unlessMissing(readFile(file, "utf8")) : undefined)),
  ]);
  // The same authorities tend to be in each of these places, and parsing them is the costly part.
  const certificates = texts.join("\n").match(/-----BEGIN [A-Z ]*CERTIFICATE-----[^-]+-----END [A-Z ]*-----/g) ?? [];
  return createSecureContext({ ca: [...new Set(certificates)].join("\n") || "\n" });
}

async function readBundle(path: string): Promise<string> {
  const text = await unlessMissing(readFile(path, "utf8"));
  if (text !== undefined) return text;
  throw new TreeleaseError("resource_invalid", `The certificate file ${path} does not exist.`, {
    hint: "Correct GIT_SSL_CAINFO, http.sslCAInfo, SSL_CERT_FILE or CURL_CA_BUNDLE.",
  });
}

async function hashedFilesIn(dirs = ""): Promise<string[]> {
  const listings = dirs.split(":").map(async (dir) => {
    const names = (await unlessMissing(readdir(dir))) ?? [];
    return names.filter((name) => /^[0-9a-f]{8}\.\d+$/.test(name)).map((name) => join(dir, name));
  });
  return (await Promise.all(listings)).flat();
}
