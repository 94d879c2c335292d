import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { openPool, type Pool } from "@treelease/btrfs-pool";
import { createGitServer, createTestPool, type Files, OTHER_USER, runAsUser } from "@treelease/fixtures";
import { createReferenceSource } from "@treelease/reference-source";
import { formatBytes } from "@treelease/resource-contract";
import { digestOf } from "@treelease/system";
import type { DrillOptions } from "./drill.js";

export interface RefreshDrillCounts {
  refreshes: number;
  /** Refreshes that met an outage, and were answered as stale. */
  stale: number;
  /** Against the first acquisition. */
  grownBytes: number;
  leakedGroups: number;
}

const FILE_COUNT = 200;
const FILE_BYTES = 4096;
/** Replaced files, the objects of up to 32 past revisions, and Btrfs's own trees. It does not depend on the rounds. */
const MAX_GROWTH_BYTES = 4 * 2 ** 20;

/**
 * Refreshes one source again and again as a user other than root, who cannot remove a quota group, and checks that
 * each revision is whole and that neither space nor groups pile up. It needs root, to make the pool.
 */
export async function runRefreshDrill({ rounds, seed, log }: DrillOptions): Promise<RefreshDrillCounts> {
  await using volume = await createTestPool({ owner: OTHER_USER, ceilingBytes: 2 ** 28, perRootBytes: 2 ** 25 });
  const input = { path: volume.path, stateDir: volume.stateDir, rounds, seed };
  const body = `return (await import(${JSON.stringify(new URL("../../dist/drills/refresh.js", import.meta.url))})).refreshAsOwner(input)`;
  const counts = await runAsUser<RefreshDrillCounts>(body, {
    home: volume.home,
    input,
    timeoutMs: (60 + 5 * rounds) * 1000,
  });
  log?.(
    `${counts.refreshes} refreshes, ${counts.stale} stale: grew by ${formatBytes(counts.grownBytes)}, ${counts.leakedGroups} quota groups leaked`,
  );
  assert.equal(counts.leakedGroups, 0, "Quota groups were left behind.");
  assert.ok(counts.grownBytes <= MAX_GROWTH_BYTES, `The pool grew by ${formatBytes(counts.grownBytes)}.`);
  return counts;
}

/** The part that runs as the pool's owner. */
export async function refreshAsOwner(
  input: DrillOptions & { path: string; stateDir: string },
): Promise<RefreshDrillCounts> {
  const { stateDir, rounds, seed } = input;
  const pick = (range: number, ...what: unknown[]): number => Number.parseInt(digestOf([seed, what], 8), 16) % range;
  const content = (...what: unknown[]): string =>
    Array.from({ length: FILE_BYTES / 64 }, (_, line) => digestOf([seed, what, line], 64)).join("");
  const files: Files = Object.fromEntries(
    Array.from({ length: FILE_COUNT }, (_, index) => [pathOf(index), content(index)]),
  );
  const [server, pool] = await Promise.all([createGitServer(), openPool(input)]);
  const settings = { allowOrigins: [server.origin], refreshCooldownSeconds: 0, env: {} };
  const reference = createReferenceSource({ stateDir, pool: async () => pool, ...settings });
  try {
    const repository = await server.addRepository("drill", { files });
    const request = { authority: { tenant: "drill", principal: "drill" }, url: repository.url };
    const { dir } = await reference.get(request);
    const before = await settle(pool);
    let stale = 0;
    for (let round = 0; round < rounds; round++) {
      const changes = Object.fromEntries([0, 1].map((n) => [pathOf(pick(FILE_COUNT, round, n)), content(round, n)]));
      const commit = await repository.commit(changes);
      Object.assign(files, changes);
      if (pick(10, round, "outage") === 0) {
        const mend = server.outage("fetch");
        assert.equal((await reference.get(request).finally(mend)).freshness, "stale");
        stale++;
      }
      const source = await reference.get(request);
      assert.deepEqual([source.refreshError, source.commit, source.dir], [undefined, commit, dir], `Round ${round}`);
      server.requests.length = 0;
      for (const path of Object.keys(round === rounds - 1 ? files : changes)) {
        assert.equal(await readFile(join(dir, path), "utf8"), files[path], `${path} in round ${round}`);
      }
    }
    await reference.reconcile();
    const after = await settle(pool);
    return {
      refreshes: rounds,
      stale,
      grownBytes: after.bytes - before.bytes,
      leakedGroups: after.groups - before.groups,
    };
  } finally {
    await reference.close();
    await Promise.all([server.close(), pool.close()]);
  }
}

function pathOf(index: number): string {
  return `folder-${index % 10}/file-${index}`;
}

async function settle(pool: Pool): Promise<{ bytes: number; groups: number }> {
  while ((await pool.reclaim()).freedBytes > 0);
  const { uuid, usedBytes } = await pool.status();
  const groups = (await readdir(`/sys/fs/btrfs/${uuid}/qgroups`)).filter((name) => name.startsWith("0_"));
  return { bytes: usedBytes, groups: groups.length };
}
