import type { Host, HostOptions, Injectables } from "./api.js";
import type { ConfigLocation } from "./config/types.js";
/** A host from a config object. */
export declare function createHost(options?: HostOptions): Promise<Host>;
/** The command line's host: the operator's config file, the repository's own, or none. `background` defaults to false. */
export declare function openHost(options?: ConfigLocation & Omit<Injectables, "configDir">): Promise<Host>;
