import { mkdir, open, readdir, readFile, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTestPool, exec, OTHER_USER, runAsUser, sh, tempDir } from "@treelease/fixtures";
import { describe, expect, onTestFinished, test } from "vitest";
import { initPool, mountPool, openPool, qualifyPool, unmountPool } from "../src/index.js";
import { asOwner, MIB, poolFor, refusal, volumeFor, write } from "./setup.js";

test.skipIf(process.platform !== "linux")("names the command that makes a pool where there is none", async () => {
  const dir = await tempDir();
  for (const path of [dir, join(dir, "missing")]) {
    const error = await refusal(openPool({ path, stateDir: join(dir, "state") }));
    expect(error).toMatchObject({ reason: "no_pool", hint: expect.stringContaining("treelease pool init") });
  }
  expect(await readdir(dir)).toEqual([]);
});

test.each([Number.NaN, -1, 1.5, 1024, 2 ** 50])(
  "refuses a ceiling of %d before doing anything",
  async (ceilingBytes) => {
    const dir = await tempDir();
    const error = await refusal(initPool({ image: join(dir, "i"), mount: join(dir, "m"), ceilingBytes }));
    expect(error.code).toBe("resource_invalid");
    expect(await readdir(dir)).toEqual([]);
  },
);

describe.skipIf(!(await canTestPool()))("a pool's volume", () => {
  async function plainBtrfs() {
    const dir = await tempDir();
    await sh(dir, "truncate -s 512M i; mkfs.btrfs -q i; mkdir m; mount -o loop i m");
    onTestFinished(async () => void (await sh(dir, "umount m")));
    return { dir, mount: join(dir, "m") };
  }

  test("never formats a file that holds data, nor mounts over files", async () => {
    const dir = await tempDir();
    await sh(
      dir,
      "echo precious > data; ln -s data link; mkdir full; touch full/x; truncate -s 128M b; mkfs.btrfs -q b",
    );
    const foreign = await sh(dir, "head -c 128K b | cksum");
    const cases = [
      { image: "data" },
      { image: "link" },
      { image: "b" },
      { image: "full" },
      { mount: "full" },
      { image: "m/i" },
    ];
    for (const { image = "i", mount = "m" } of cases) {
      expect((await refusal(initPool({ image: join(dir, image), mount: join(dir, mount) }))).code).toBe(
        "resource_invalid",
      );
    }
    const paths = { image: join(dir, "i"), mount: join(dir, "m") };
    expect((await refusal(initPool({ ...paths, owner: "--no such user" }))).message).toContain("no user");
    expect((await refusal(initPool({ ...paths, perRootBytes: 2 ** 40 }))).message).toContain("above the ceiling");
    expect(await readFile(join(dir, "data"), "utf8")).toBe("precious\n");
    expect(await sh(dir, "head -c 128K b | cksum")).toBe(foreign);
    expect((await readdir(dir)).sort()).toEqual(["b", "data", "full", "link"]);
  });

  test("prints an fstab line that mounts it, whatever its paths hold", async () => {
    const dir = await tempDir();
    const made = await initPool({
      image: join(dir, "-my pool,é.img"),
      mount: join(dir, "a b\\c"),
      ceilingBytes: 32 * MIB,
    });
    onTestFinished(async () => void (await unmountPool(made)));
    expect(made).toMatchObject({ action: "created", perRootBytes: 32 * MIB });
    await unmountPool(made);
    await writeFile(join(dir, "fstab"), `${made.fstab}\n`);
    await sh(dir, "mount --all --fstab fstab");
    expect((await qualifyPool({ path: made.path, stateDir: join(dir, "state") })).ok).toBe(true);
  });

  test("run again, raises the limits and keeps the content", async () => {
    const { volume, pool, a } = await poolFor();
    await pool.create(`${a}/r`);
    await write(`${a}/r/kept`, 1);
    const again = await initPool({ mount: volume.path, ceilingBytes: 2048 * MIB, perRootBytes: 32 * MIB });
    expect(again.action).toBe("updated");
    await write(`${a}/r/more`, 24);
    expect(await pool.status()).toMatchObject({ ceilingBytes: 2048 * MIB, limitedBy: "ceiling", problems: [] });
    expect((await stat(`${a}/r/kept`)).size).toBe(MIB);
  });

  test("run again, gives the owner nothing that a link leads to", async () => {
    const volume = await volumeFor({ ceilingBytes: 64 * MIB, owner: OTHER_USER });
    const outside = await tempDir();
    await sh(volume.path, `touch '${outside}/f'; ln -s '${outside}/f' .treelease/link`);
    await initPool({ mount: volume.path });
    await sh(volume.path, `mv .treelease moved; cp moved/pool.json '${outside}'; ln -s '${outside}' .treelease`);
    expect((await refusal(initPool({ mount: volume.path }))).message).toContain("not a folder");
    expect((await stat(`${outside}/f`)).uid).toBe(0);
  });

  test("adopts an empty Btrfs volume, but not one that holds files", async () => {
    const { dir, mount } = await plainBtrfs();
    const options = { path: mount, stateDir: join(dir, "state") };
    expect((await qualifyPool(options)).checks).toMatchObject([{ name: "mounted", ok: false }]);
    await writeFile(join(mount, "theirs"), "x");
    expect((await refusal(initPool({ mount, ceilingBytes: 64 * MIB }))).message).toContain("theirs");
    await sh(mount, "rm theirs");
    expect((await refusal(initPool({ mount }))).message).toContain("too little for a ceiling of 10 GiB");
    expect((await initPool({ mount, ceilingBytes: 64 * MIB })).action).toBe("adopted");
    await unmountPool(options);
    await mountPool(options);
    expect(await qualifyPool(options)).toMatchObject({ ok: true });
  });

  test("while unmounted, writes nothing to the mount point; mounted again, it has its roots and limits", async () => {
    const { volume, pool, a } = await poolFor();
    await pool.create(`${a}/r`);
    expect((await unmountPool(volume)).changed).toBe(true);
    expect((await unmountPool(volume)).changed).toBe(false);
    expect(await exec("/", "losetup", ["--associated", volume.image])).toBe("");
    expect(await pool.isMounted()).toBe(false);
    const calls = [
      openPool(volume),
      pool.area("b"),
      pool.create(`${a}/s`),
      pool.delete(`${a}/r`),
      pool.inspect(`${a}/r`),
    ];
    for (const error of await Promise.all(calls.map(refusal))) {
      expect(error).toMatchObject({ reason: "pool_unmounted", hint: expect.stringContaining("treelease pool mount") });
    }
    expect(await readdir(volume.path)).toEqual([]);

    expect((await mountPool(volume)).changed).toBe(true);
    expect((await mountPool(volume)).changed).toBe(false);
    expect((await refusal(write(`${a}/r/large`, 20))).errno).toBe(-122);
    await pool.delete(`${a}/r`);
  });

  test("stays mounted while something uses it", async () => {
    const { volume, pool, a } = await poolFor();
    const file = await open(a);
    const error = await refusal(unmountPool(volume)).finally(() => file.close());
    expect(error.message).toContain("busy");
    expect(await pool.isMounted()).toBe(true);
  });

  test("belongs to one state directory, however that is reached", async () => {
    const volume = await volumeFor();
    const dirs = ["one", "two", "three"].map((name) => join(volume.home, name));
    const opened = await Promise.allSettled(dirs.map((stateDir) => openPool({ path: volume.path, stateDir })));
    expect(opened.filter((result) => result.reason?.reason === "pool_foreign")).toHaveLength(2);
    await symlink(dirs[opened.findIndex(({ status }) => status === "fulfilled")], join(volume.home, "link"));
    await openPool({ path: volume.path, stateDir: join(volume.home, "link") });
  });

  test("lets root look at another user's pool without binding or changing it", async () => {
    const volume = await volumeFor({ ceilingBytes: 64 * MIB, owner: OTHER_USER });
    const pool = await openPool({ path: volume.path, stateDir: join(volume.home, "roots") });
    expect((await pool.status()).stateDir).toBeUndefined();
    expect((await refusal(pool.area("a"))).reason).toBe("not_owner");
    const script = `const api = await load("btrfs-pool");
      return [(await (await api.openPool(input)).status()).stateDir, await api.unmountPool(input).catch((e) => e.reason)];`;
    expect(await runAsUser(script, { home: volume.home, input: volume })).toEqual([volume.stateDir, "needs_root"]);
  });

  test("qualifies for an owner who is not root", async () => {
    const { result } = await asOwner("return api.qualifyPool(input);");
    expect(result.checks.map(({ name, ok }) => ok && name)).toEqual(
      "mounted quotas creation sharing isolation limits reclamation".split(" "),
    );
  });

  test("admits nothing once quotas are off, still deletes, and can be repaired when empty", async () => {
    const { volume, pool, a } = await poolFor();
    await pool.create(`${a}/r`);
    const reservation = await pool.reserve({ bytes: MIB, purpose: "before" });
    await exec("/", "btrfs", ["quota", "disable", volume.path]);
    const calls = [
      pool.reserve({ bytes: 1, purpose: "x" }),
      pool.snapshot(`${a}/r`, `${a}/s`),
      pool.create(`${a}/t`, { reservation }),
    ];
    for (const error of await Promise.all(calls.map(refusal))) expect(error.message).toContain("switched off");
    expect((await pool.status()).problems).toHaveLength(1);
    expect((await qualifyPool(volume)).checks.at(-1)).toMatchObject({ name: "quotas", ok: false });
    expect((await refusal(initPool({ mount: volume.path }))).message).toContain("holds roots");
    await pool.delete(`${a}/r`);
    await pool.reclaim();
    await initPool({ mount: volume.path });
    expect(await qualifyPool(volume)).toMatchObject({ ok: true });
  });

  test("admits nothing once the ceiling has been lifted by hand", async () => {
    const { volume, pool, a } = await poolFor();
    await exec("/", "btrfs", ["qgroup", "limit", "none", "2/1", volume.path]);
    expect((await refusal(pool.create(`${a}/r`))).message).toContain("ceiling");
    await initPool({ mount: volume.path });
    await pool.create(`${a}/r`);
  });

  test("keeps headroom on the backing store, and counts its free space once", async () => {
    const dir = await tempDir();
    await mkdir(join(dir, "backing"));
    await sh(dir, "mount -t tmpfs -o size=100M none backing");
    onTestFinished(async () => void (await sh(dir, "umount m || true; umount --lazy backing")));
    const { path } = await initPool({ image: join(dir, "backing/i"), mount: join(dir, "m"), headroomBytes: 30 * MIB });
    const pool = await openPool({ path, stateDir: join(dir, "state") });
    const before = (await pool.status()).backing.freeBytes;
    const first = await pool.reserve({ bytes: 40 * MIB, purpose: "first" });
    expect((await pool.status()).backing.freeBytes).toBeLessThanOrEqual(before - 40 * MIB);
    const error = await refusal(pool.reserve({ bytes: 40 * MIB, purpose: "second" }));
    expect(error).toMatchObject({ code: "resource_exhausted", space: { limitedBy: "backing" } });
    expect(error.message).toContain("must keep 30 MiB");
    await first.release();
    await (await pool.reserve({ bytes: 40 * MIB, purpose: "second" })).release();
  });

  test("returns freed space to the backing file", async () => {
    const { volume, pool, a } = await poolFor();
    await pool.create(`${a}/r`);
    await write(`${a}/r/f`, 14);
    await pool.seal(`${a}/r`);
    const before = (await stat(volume.image)).blocks * 512;
    await pool.delete(`${a}/r`);
    await pool.reclaim();
    expect(before - (await stat(volume.image)).blocks * 512).toBeGreaterThan(13 * MIB);
  });
});
