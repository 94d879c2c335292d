import type { Pool } from "@treelease/btrfs-pool";
import type { HygieneReview } from "@treelease/hygiene-review";
import type { ManagedWorktrees } from "@treelease/managed-worktree";
import type { ReferenceSource } from "@treelease/reference-source";
import type { HostContext } from "../context.js";
import { Lazy } from "../lazy.js";

/** The pool and the services on it, each loaded and made by its first use. */
export class Services {
  readonly pool: Lazy<Pool>;
  readonly reference: Lazy<ReferenceSource>;
  readonly worktrees: Lazy<ManagedWorktrees>;
  readonly review: Lazy<HygieneReview>;

  constructor(host: HostContext) {
    const { stateDir, now, env, poolPath } = host;
    const { config } = host.setup;
    const pool = (): Promise<Pool> => this.pool.get();
    this.pool = new Lazy(async () => {
      const { noPoolError, openPool } = await import("@treelease/btrfs-pool");
      if (poolPath === undefined) throw noPoolError();
      return openPool({ path: poolPath, stateDir });
    });
    this.reference = new Lazy(async () => {
      const { createReferenceSource } = await import("@treelease/reference-source");
      return createReferenceSource({ ...config.reference, stateDir, pool, env, now });
    });
    this.worktrees = new Lazy(async () => {
      const { createManagedWorktrees } = await import("@treelease/managed-worktree");
      return createManagedWorktrees({
        ...config.worktrees,
        stateDir,
        pool,
        now,
        reference: await this.reference.get(),
      });
    });
    this.review = new Lazy(async () => {
      const [{ createHygieneReview }, { rescueFindings, workspaceFindings }, worktrees] = await Promise.all([
        import("@treelease/hygiene-review"),
        import("./git-findings.js"),
        this.worktrees.get(),
      ]);
      const sources = [worktrees.findings, workspaceFindings(host), rescueFindings(host)];
      return createHygieneReview({ stateDir, now, sources });
    });
  }

  async close(): Promise<void> {
    try {
      await this.worktrees.ifMade((worktrees) => worktrees.close());
      await this.reference.ifMade((reference) => reference.close());
    } finally {
      await this.pool.ifMade((pool) => pool.close());
    }
  }
}
