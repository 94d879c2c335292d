import type { ConfigLocation, ConfigReport, TrustResult } from "./types.js";
/** Every problem of the config that `openHost` would use. A bad config is a report, never a throw. */
export declare function checkConfig(location?: ConfigLocation): Promise<ConfigReport>;
/** Trusts the repository's `treelease.json` as it is now. */
export declare function trustRepository(location?: ConfigLocation): Promise<TrustResult>;
