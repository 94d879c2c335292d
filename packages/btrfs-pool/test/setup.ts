import { randomBytes } from "node:crypto";
import { readdir, writeFile } from "node:fs/promises";
import { createTestPool, OTHER_USER, runAsUser, type TestPoolOptions } from "@treelease/fixtures";
import { onTestFinished } from "vitest";
import { openPool } from "../src/index.js";

export const MIB = 2 ** 20;
const SMALL = { ceilingBytes: 64 * MIB, perRootBytes: 16 * MIB };

export async function volumeFor(options: TestPoolOptions = SMALL) {
  const volume = await createTestPool(options);
  onTestFinished(volume.dispose);
  return volume;
}

export async function poolFor(options: TestPoolOptions = SMALL) {
  const volume = await volumeFor(options);
  const pool = await openPool(volume);
  onTestFinished(pool.close);
  return { volume, pool, a: await pool.area("a") };
}

/** Runs a script as the owner of a new pool, who is not root. It has `pool`, the area `a`, `fs`, `sh` and `fill`. */
export async function asOwner(body: string) {
  const volume = await volumeFor({ ...SMALL, owner: OTHER_USER });
  const prelude = `
    const api = await load("btrfs-pool"), fs = await import("node:fs/promises");
    const fixtures = await load("fixtures"), sh = (script) => fixtures.sh(a, script);
    const pool = await api.openPool(input), a = await pool.area("a");
    const fill = (root) => sh(${JSON.stringify(FILL)}.replaceAll("ROOT", root));`;
  return { volume, result: await runAsUser(prelude + body, { home: volume.home, input: volume }) };
}

/** Writes until not even an empty file fits, also after a commit has given back what was only reserved. */
const FILL = `for round in 1 2 3; do
  for size in 4M 256K 16K 0; do while head -c $size /dev/zero > ROOT/f$((n += 1)); do :; done; done; sync -f ROOT
done 2> /dev/null`;

export const write = (path: string, mib: number) => writeFile(path, randomBytes(mib * MIB));
export const refusal = (call: Promise<unknown>) =>
  call.then(
    () => Promise.reject(new Error("It was not refused.")),
    (error) => error,
  );
export const groupsOf = async (uuid: string) =>
  (await readdir(`/sys/fs/btrfs/${uuid}/qgroups`)).filter((name) => name.startsWith("0_"));
