import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { formatBytes, TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { hasErrno, withLock } from "@treelease/system";
import { allocate } from "./kernel/calls.js";
import { flush } from "./kernel/filesystem.js";
import { subvolumeGroup } from "./kernel/groups.js";
import { Sysfs } from "./kernel/sysfs.js";
import { openPool } from "./pool.js";
import type { OpenOptions, Pool, Qualification } from "./types.js";
import { refuseIf } from "./volume/health.js";

const SAMPLE_BYTES = 512 * 1024;

/** Proves on scratch roots that the pool does what its users rely on. It reports a failure, and never throws it. */
export async function qualifyPool(options: OpenOptions): Promise<Qualification> {
  const checks: Qualification["checks"] = [];
  let running = "mounted";
  const passed = (detail: string, next = "cleanup"): void => {
    checks.push({ name: running, ok: true, detail });
    running = next;
  };
  try {
    const pool = await openPool(options);
    passed(`${pool.path} is a pool.`, "quotas");
    const { problems, uuid, ceilingBytes } = await pool.status();
    refuseIf(problems[0]);
    passed(`Simple quotas hold it to ${formatBytes(ceilingBytes)}.`, "creation");
    const area = await pool.area("qualification");
    const roots = [join(area, "first"), join(area, "second")] as const;
    const clear = (): Promise<unknown> => Promise.all(roots.map((root) => pool.delete(root)));
    await withLock(join(area, "lock"), { what: "the pool's qualification" }, async () => {
      await clear();
      await exercise(pool, new Sysfs(uuid), roots, passed).finally(clear);
    });
  } catch (cause) {
    const { message, hint } = toTreeleaseError(cause);
    checks.push({ name: running, ok: false, detail: message, hint });
  }
  return { ok: checks.every(({ ok }) => ok), checks };
}

async function exercise(
  pool: Pool,
  sysfs: Sysfs,
  [first, second]: readonly [string, string],
  passed: (detail: string, next?: string) => void,
): Promise<void> {
  const sample = randomBytes(SAMPLE_BYTES);
  const { id } = await pool.create(first);
  await writeFile(join(first, "sample"), sample);
  await flush(pool.path);
  const chargedBytes = await sysfs.committedBytes(subvolumeGroup(id));
  demand(chargedBytes >= SAMPLE_BYTES, "What was written to a root was not charged to it.");
  passed(`A new root was charged ${formatBytes(chargedBytes)} for ${formatBytes(SAMPLE_BYTES)}.`, "sharing");

  await pool.snapshot(first, second);
  const ownBytes = (await pool.inspect(second))?.ownBytes ?? SAMPLE_BYTES;
  demand(ownBytes < SAMPLE_BYTES / 4, "A snapshot did not share its source's data.");
  demand(sample.equals(await readFile(join(second, "sample"))), "A snapshot differs from its source.");
  passed(`Its snapshot allocated ${formatBytes(ownBytes)}.`, "isolation");

  await writeFile(join(second, "sample"), "changed", { flag: "r+" });
  demand(sample.equals(await readFile(join(first, "sample"))), "A write to a snapshot reached its source.");
  await pool.seal(first);
  demand(await isRefused(writeFile(join(first, "more"), ""), "EROFS"), "A sealed root took a write.");
  passed("A write to the snapshot left the source alone, and a sealed root refused one.", "limits");

  // The kernel refuses the whole request before it allocates any, so this takes nothing from the pool's users.
  const beyond = allocate(join(second, "large"), pool.perRootBytes + SAMPLE_BYTES);
  demand(await isRefused(beyond, "EDQUOT"), `A root could allocate more than ${formatBytes(pool.perRootBytes)}.`);
  passed(`The kernel refused more than ${formatBytes(pool.perRootBytes)} in one root.`, "reclamation");

  await pool.delete(second);
  await pool.delete(first);
  await pool.reclaim();
  demand(
    (await sysfs.committedBytes(subvolumeGroup(id))) === 0,
    "Deleted roots did not give their space back in time.",
  );
  passed("Deleted roots gave their space back.");
}

function demand(holds: boolean, message: string): void {
  if (holds) return;
  throw new TreeleaseError("resource_unsupported", message, {
    hint: "See dmesg, and run treelease pool init again as root. If it persists, make a new pool.",
  });
}

function isRefused(attempt: Promise<unknown>, code: string): Promise<boolean> {
  return attempt.then(
    () => false,
    (error) => hasErrno(error, code) || Promise.reject(error),
  );
}
