import { GrantStore } from "./access/grants.js";
import { Validations } from "./access/validations.js";
import { Operations } from "./acquisition/operations.js";
import { Leases } from "./catalog/leases.js";
import { type LockPaths, lockPaths } from "./catalog/locks.js";
import { SourceCatalog } from "./catalog/sources.js";
import type { HostSettings } from "./network/host-settings.js";
import type { HttpSession } from "./network/session.js";
import type { Settings } from "./settings.js";
import { Viewers } from "./views/viewers.js";

/** What one instance's functions share. */
export class Context {
  readonly settings: Settings;
  readonly locks: LockPaths;
  readonly grants: GrantStore;
  readonly validations: Validations;
  readonly catalog: SourceCatalog;
  readonly leases: Leases;
  readonly viewers: Viewers;
  readonly operations = new Operations();
  #host: HostSettings | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
    this.locks = lockPaths(settings.dir);
    this.grants = new GrantStore(settings);
    this.validations = new Validations(settings);
    this.catalog = new SourceCatalog(settings.dir);
    this.viewers = new Viewers(settings.dir);
    this.leases = new Leases(settings, this.locks);
  }

  /** `trustedOrigin` is admitted for these requests alone. HTTP and TLS are loaded here: a cached request needs neither. */
  async withHttp<T>(
    { signal, trustedOrigin }: { signal: AbortSignal | undefined; trustedOrigin?: string | undefined },
    use: (http: HttpSession) => Promise<T>,
  ): Promise<T> {
    const [{ HostSettings }, { HttpSession }] = await Promise.all([
      import("./network/host-settings.js"),
      import("./network/session.js"),
    ]);
    this.#host ??= new HostSettings(this.settings.env);
    const allowOrigins = new Set(this.settings.allowOrigins);
    if (trustedOrigin) allowOrigins.add(trustedOrigin);
    const http = new HttpSession({ ...this.settings, allowOrigins }, this.#host, signal);
    try {
      return await use(http);
    } finally {
      http.close();
    }
  }
}
