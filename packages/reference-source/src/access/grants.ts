import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { digestOf, RecordStore } from "@treelease/system";
import type { Authority, Grant, Grants } from "../api.js";
import type { Settings } from "../settings.js";
import { withFields } from "../shape.js";
import { isSameAuthority, parseAuthority } from "./authority.js";
import { coversUrl, parseUrlPrefix } from "./url.js";

/** One file for each grant, so that adding and revoking need no lock and are seen at once by every process. */
export class GrantStore implements Grants {
  readonly #settings: Settings;
  readonly #records: RecordStore<Grant>;

  constructor(settings: Settings) {
    this.#settings = settings;
    const parse = withFields<Grant>({
      id: "string",
      tenant: "string",
      principal: "string",
      prefix: "string",
      credential: "string",
    });
    this.#records = new RecordStore({ dir: join(settings.dir, "grants"), formatVersion: 1, parse });
  }

  add: Grants["add"] = async (request) => {
    const fields = { ...parseAuthority(request), prefix: parseUrlPrefix(request.prefix).url };
    const { credential } = request;
    if (!this.#settings.credentials.has(credential)) {
      // The name is not quoted: a token given in its place must not reach a log.
      const known = [...this.#settings.credentials.keys()].join(", ") || "none";
      throw new TreeleaseError("resource_invalid", `No credential of that name is configured. Known: ${known}.`, {
        hint: "Add it to reference.credentials in the config file, as { username, passwordEnv }.",
      });
    }
    const id = digestOf([fields, credential]);
    const existing = await this.#records.read(id);
    if (existing) return existing;
    const grant = { id, ...fields, credential, createdAt: new Date(this.#settings.now()).toISOString() };
    await this.#records.write(id, grant);
    return grant;
  };

  revoke: Grants["revoke"] = async (request) => {
    const prefix = parseUrlPrefix(request.prefix).url;
    const revoked = (await this.list(parseAuthority(request))).filter(
      (grant) => grant.prefix === prefix && grant.credential === (request.credential ?? grant.credential),
    );
    if (revoked.length === 0) {
      throw new TreeleaseError("resource_not_found", `This principal has no such grant for ${prefix}.`, {
        hint: "Give the tenant, principal, prefix and credential as treelease grant list shows them.",
      });
    }
    await Promise.all(revoked.map(({ id }) => this.#records.remove(id)));
    return revoked;
  };

  list: Grants["list"] = async ({ tenant, principal } = {}) => {
    const { records, damaged } = await this.#records.list();
    // Such a grant gives no access here, but the operator must not take the list for complete.
    const newer = damaged.find(({ error }) => error.reason === "record_newer");
    if (newer) throw newer.error;
    return [...records.values()]
      .filter(
        (grant) => grant.tenant === (tenant ?? grant.tenant) && grant.principal === (principal ?? grant.principal),
      )
      .sort((first, second) => first.prefix.localeCompare(second.prefix));
  };

  /** The configured credentials that this authority may use for a URL now, the narrowest grant's first. */
  async credentialsFor(authority: Authority, url: string): Promise<string[]> {
    return (await this.namesFor(authority, url)).filter((name) => this.#settings.credentials.has(name));
  }

  /** The same, with those that this process's config does not have. */
  async namesFor(authority: Authority, url: string): Promise<string[]> {
    const { records } = await this.#records.list({ cached: true });
    const names = [...records.values()]
      .filter((grant) => isSameAuthority(grant, authority) && coversUrl(grant.prefix, url))
      .sort((first, second) => second.prefix.length - first.prefix.length)
      .map(({ credential }) => credential);
    return [...new Set(names)];
  }
}
