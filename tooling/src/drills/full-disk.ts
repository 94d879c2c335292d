import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { commitFiles, exec, git, type RepositoryFixture, sh, tempDir } from "@treelease/fixtures";
import { createHost, type Host } from "@treelease/host";
import { diskSpaceAt, hasErrno, pathExists, removeTree } from "@treelease/system";
import { assertNothingLeft, bindingOf, type DrillOptions, withRepository } from "./drill.js";
import { pick } from "./pool-plan.js";

export interface FullDiskDrillCounts {
  refusals: number;
  /** Workspaces that stayed because their rescue could not be written, and were rescued once it could. */
  kept: number;
  /** What removing clean workspaces gave back to a disk with no block free. */
  freedBytes: number;
}

const MIB = 2 ** 20;
const MODES = ["fresh", "work", "clone"];
const COMPLETED = { execution: "completed", work: "completed" } as const;

/**
 * Fills a small ext4 file system that holds the state directory, and every other time the checkout too. Acquiring must
 * be refused, the ledger must stay whole, cleanup must still free space, and unsaved work must stay. It needs root.
 */
export async function runFullDiskDrill({ rounds, seed, log }: DrillOptions): Promise<FullDiskDrillCounts> {
  const counts = { refusals: 0, kept: 0, freedBytes: 0 };
  for (let round = 0; round < rounds; round++) {
    const mode = MODES[(round + pick(seed, MODES.length)) % MODES.length] ?? "fresh";
    const holdsCheckout = round % 2 === 1;
    log?.(`${mode}, with the checkout ${holdsCheckout ? "on" : "off"} the full disk`);
    const run = (repo: RepositoryFixture): Promise<void> =>
      withSmallDisk(async (disk) => {
        const checkout = holdsCheckout ? join(disk, "checkout") : repo.checkout;
        if (holdsCheckout) await git(disk, "clone", "-q", "--no-local", repo.remote, checkout);
        const place = { checkout, stateDir: join(disk, "state") };
        const bindings = { default: bindingOf(place), unchecked: bindingOf(place, { diskFullPercent: 100 }) };
        await using host = await createHost({ stateDir: place.stateDir, background: false, bindings });
        await play(host, disk, mode, counts);
        await assertNothingLeft(place, []);
      });
    await withRepository(run, { large: "x".repeat(MIB) });
  }
  return counts;
}

/** Runs `use` on a new file system of 32 MiB, on a loop device. */
export async function withSmallDisk<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const root = await tempDir("disk-");
  try {
    await sh(root, "truncate -s 32M image; mkfs.ext4 -q -m 0 -b 4096 image; mkdir disk; mount -o loop image disk");
    return await use(join(root, "disk")).finally(() => exec(root, "umount", ["--lazy", "disk"]));
  } finally {
    await removeTree(root, { within: dirname(root) });
  }
}

async function play(host: Host, disk: string, mode: string, counts: FullDiskDrillCounts): Promise<void> {
  const [clean, dirty] = [await host.acquire({ mode }), await host.acquire({ mode })];
  const notes = randomBytes(3 * MIB);
  await git(dirty.dir, "checkout", "-q", "--detach");
  const commit = await commitFiles(dirty.dir, { g: "mine\n" });
  await writeFile(join(dirty.dir, "notes"), notes);

  for (const binding of ["default", "unchecked", "default"]) {
    await fill(disk);
    await assert.rejects(host.acquire({ mode, binding }), { code: "resource_exhausted", message: /space|full/ });
    counts.refusals++;
    const leases = await host.list({ onDamaged: ({ message }) => assert.fail(message) });
    assert.deepEqual(
      leases.map(({ ref }) => ref),
      [clean.ref, dirty.ref],
      "The ledger has changed.",
    );
  }

  await fill(disk);
  const [fate] = await host.finish(dirty.owner, COMPLETED);
  assert.match(`${fate?.fate}: ${fate?.detail}`, /^kept: .*could not be rescued/);
  assert.ok(notes.equals(await readFile(join(dirty.dir, "notes"))), "Unsaved work was harmed.");
  counts.kept++;

  await fill(disk);
  const fates = await host.finish(clean.owner, COMPLETED);
  assert.equal(await pathExists(clean.dir), false, `A clean workspace stayed: ${JSON.stringify(fates)}`);
  await exec(disk, "sync", ["-f", "."]);
  const { freeBytes } = await diskSpaceAt(disk);
  assert.ok(freeBytes >= MIB, `Cleanup freed only ${freeBytes} bytes.`);
  counts.freedBytes += freeBytes;

  await rm(join(disk, "filler"), { recursive: true });
  const { rescueId = "" } = (await host.reconcile()).leases.find(({ ref }) => ref === dirty.ref) ?? {};
  const restored = await host.rescues.restore(rescueId);
  assert.equal(await git(restored.dir, "rev-parse", "HEAD"), commit);
  assert.ok(notes.equals(await readFile(join(restored.dir, "notes"))), "The rescue differs.");
  await host.finish(restored.owner, COMPLETED);
  for (const { id } of await host.rescues.list()) await host.rescues.drop(id);
}

/** Writes ever smaller files until not one block is left. */
async function fill(disk: string): Promise<void> {
  await mkdir(join(disk, "filler"), { recursive: true });
  for (const size of [4 * MIB, 2 ** 16, 2 ** 12]) {
    // Blocks that were freed, or promised to pending writes, come back only with a flush.
    await exec(disk, "sync", ["-f", "."]);
    try {
      for (;;) await writeFile(join(disk, "filler", randomBytes(8).toString("hex")), Buffer.alloc(size, 1));
    } catch (error) {
      if (!hasErrno(error, "ENOSPC")) throw error;
    }
  }
  assert.equal((await diskSpaceAt(disk)).freeBytes, 0, "The disk could not be filled.");
}
