import { join } from "node:path";
import type { Pool } from "@treelease/btrfs-pool";
import { TreeleaseError } from "@treelease/resource-contract";
import { Coalescer, type DiskSpace, digestOf, diskSpaceAt, type TreeWatch } from "@treelease/system";
import type { GitProviderOptions, SpareEvent } from "./api.js";
import { Background } from "./background.js";
import type { Facts } from "./checkout/facts.js";
import type { Checkout } from "./checkout/open.js";
import { createPlacedStore } from "./furnish/placed.js";
import { Ledger } from "./ledger/ledger.js";
import { createRescueStore } from "./rescue/store.js";
import { createSpareStore } from "./spares/store.js";

/** What every part of one provider shares: its stores, its injectables and its in-flight work. */
export type Services = ReturnType<typeof createServices>;

/** `stateDir` is a real path, so that the paths built on it compare with what the kernel reports. */
export function createServices(options: GitProviderOptions, stateDir: string) {
  const lockPath = (kind: string, key: unknown): string => join(stateDir, "locks", `${kind}-${digestOf(key, 20)}`);
  return {
    stateDir,
    configDir: options.configDir,
    lockPath,
    ledger: new Ledger(join(stateDir, "leases"), (ref) => lockPath("lease", ref)),
    spares: createSpareStore(join(stateDir, "spares")),
    placed: createPlacedStore(join(stateDir, "placed")),
    rescues: createRescueStore(join(stateDir, "rescues")),
    background: new Background(),
    now: options.now ?? Date.now,
    diskSpace: (path: string): Promise<DiskSpace> => (options.diskSpace ?? diskSpaceAt)(path),
    isShortLived: options.isShortLived === true,
    hasPool: options.pool !== undefined,
    pool: options.pool ?? refusePool,
    emit(event: SpareEvent): void {
      try {
        options.onEvent?.(event);
      } catch {
        // A listener's fault is not the spare's.
      }
    },
    checkouts: new Map<string, { checkout: Checkout; identity: string }>(),
    /** What each remote last named as its default branch. */
    defaultBranches: new Map<string, string>(),
    /** On the spares that this process has made or checked, by site. */
    watches: new Map<string, TreeWatch>(),
    factReads: new Coalescer<void, Facts>(),
    fetches: new Coalescer<readonly string[], void>(),
    commitReads: new Coalescer<readonly string[], Map<string, string>>(),
    templateUpdates: new Coalescer<void, void>({ joinsRunning: true }),
  };
}

function refusePool(): Promise<Pool> {
  return Promise.reject(
    new TreeleaseError("resource_unsupported", "This binding has pool: true, but no pool is configured.", {
      hint: "Make one with treelease pool init and set pool.path in the config, or remove pool: true.",
    }),
  );
}
