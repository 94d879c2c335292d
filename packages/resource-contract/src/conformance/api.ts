import type { ProviderFactory } from "../provider.js";
import type { Resource } from "../resource.js";

/** What a case needs a config to say, in whatever words the provider has for it. */
export interface ConformanceSettings {
  /** A `/bin/sh` command to run when a workspace is set up. */
  setup?: string | undefined;
  /** How long a failed owner's workspace is retained. */
  retainSeconds: number;
}

export interface ConformanceOptions {
  /** Called again on the same state directory to play a restart. */
  open: ProviderFactory;
  /** Makes what one case needs, such as a repository, in an empty folder. Returns what writes its configs. */
  prepare(dir: string): Promise<(settings: ConformanceSettings) => unknown>;
  /** A mode that makes a workspace of its own. Default: the config's. */
  mode?: string | undefined;
  /** Whose end releases a lease of that mode. Default: `execution`. */
  ownedBy?: "execution" | "work" | undefined;
  /** Folders within the state directory. On Linux, adds a case that watches which of them is written first. */
  layout?: { ledger: string; workspaces: string } | undefined;
  /** Makes a workspace impossible to remove, and returns what undoes that. Adds a case for failed cleanup. */
  obstruct?: ((resource: Resource) => Promise<() => Promise<unknown>>) | undefined;
}

/** Numbered as on `ResourceProvider`. */
export type Guarantee = 1 | 2 | 3 | 4 | 5;

export interface ConformanceCase {
  guarantee: Guarantee;
  name: string;
  /** Throws if the provider breaks the guarantee. It works in a temporary folder of its own, and removes it. */
  run(): Promise<void>;
}
