import { join } from "node:path";
import { createTestPool, exec, git, type TestPool } from "@treelease/fixtures";
import { sleep } from "@treelease/system";
import { firstStatus, type Subject } from "./subject.js";

/** A checkout in a subvolume of a Btrfs volume of its own, with a settled index: the best case for a tool that snapshots it. */
export async function createSnapshotSource(subject: Subject): Promise<TestPool & { source: string }> {
  const volume = await createTestPool();
  try {
    const source = join(volume.path, "source");
    await exec("/", "btrfs", ["subvolume", "create", source]);
    await git(subject.root, "clone", "-q", "--shared", subject.remote, source);
    await sleep(1100);
    await firstStatus(source);
    return { ...volume, source };
  } catch (error) {
    await volume.dispose();
    throw error;
  }
}

/** What a pool has allocated, once its writes have landed. */
export async function allocatedBytes(host: { pool: { status(): Promise<{ usedBytes: number }> } }): Promise<number> {
  await exec("/", "sync", []);
  return (await host.pool.status()).usedBytes;
}
