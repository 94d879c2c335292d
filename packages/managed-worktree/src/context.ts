import type { Pool } from "@treelease/btrfs-pool";
import type { Committer } from "@treelease/git";
import type { ReferenceSource } from "@treelease/reference-source";
import type { Ledger } from "./ledger.js";
import type { Settings } from "./settings.js";

export interface Context {
  ledger: Ledger;
  pool: () => Promise<Pool>;
  reference: ReferenceSource;
  settings: Settings;
  now: () => number;
  hostCommitter: () => Promise<Committer | undefined>;
}
