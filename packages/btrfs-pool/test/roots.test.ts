import { constants } from "node:fs";
import { copyFile, mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { canTestPool, sh, tempDir } from "@treelease/fixtures";
import { describe, expect, test } from "vitest";
import { mountPool, openPool, unmountPool } from "../src/index.js";
import { asOwner, groupsOf, MIB, poolFor, refusal, write } from "./setup.js";

describe.skipIf(!(await canTestPool()))("roots", () => {
  test("a snapshot shares its source, counted once, and is written apart from it", async () => {
    const { pool, a } = await poolFor();
    await pool.create(`${a}/source`);
    await write(`${a}/source/large`, 8);
    await writeFile(`${a}/source/f`, "one");
    await pool.seal(`${a}/source`);
    const before = (await pool.status()).usedBytes;
    const copy = await pool.snapshot(`${a}/source`, `${a}/deep/er/-copy é\n`);
    await writeFile(`${copy.path}/f`, "two");
    await copyFile(`${a}/source/large`, `${copy.path}/linked`, constants.COPYFILE_FICLONE_FORCE);
    await pool.reclaim();
    expect((await pool.status()).usedBytes - before).toBeLessThan(MIB / 2);
    expect(await readFile(`${a}/source/f`, "utf8")).toBe("one");
    expect(await pool.inspect(copy.path)).toMatchObject({ id: copy.id, sealed: false, limitBytes: 16 * MIB });
    expect((await pool.inspect(`${a}/source`)).sealed).toBe(true);
    expect((await refusal(writeFile(`${a}/source/f`, ""))).code).toBe("EROFS");
  });

  test("a stamp stays while a root is read, and never returns after any kind of change", async () => {
    const { pool, a } = await poolFor();
    const { path } = await pool.create(`${a}/root`);
    await sh(path, "echo one > f; head -c 100000 /dev/zero > large; sync -f .");
    const seen = [await pool.stampOf(path)];
    await sh(path, "cat f large; ls -l");
    expect([await pool.stampOf(path), await pool.stampOf(`${a}/missing`)]).toEqual([expect.any(String), undefined]);
    expect(await pool.stampOf(path)).toBe(seen[0]);
    for (const change of ["echo x >> f", "echo x 1<> large", "chmod 600 f", "ln f g", "mkdir d", "rm g", "touch f"]) {
      await sh(path, change);
      expect(seen).not.toContain(await pool.stampOf(path));
      await sh(path, "sync -f .");
      seen.push(await pool.stampOf(path));
    }
    expect(new Set(seen).size).toBe(seen.length);
  });

  test("exchanges sealed roots within a folder, and replaces nothing by a rename or a creation", async () => {
    const { pool, a } = await poolFor();
    for (const name of ["old", "new"]) {
      await pool.create(`${a}/${name}`);
      await writeFile(`${a}/${name}/f`, name);
      await pool.seal(`${a}/${name}`);
    }
    await pool.exchange(`${a}/old`, `${a}/new`);
    await mkdir(`${a}/folder`);
    expect((await refusal(pool.rename(`${a}/old`, `${a}/folder`))).reason).toBe("exists");
    expect((await refusal(pool.create(`${a}/old`))).reason).toBe("exists");
    expect(await readFile(`${a}/old/f`, "utf8")).toBe("new");
    const racers = await Promise.allSettled([1, 2, 3].map(() => pool.snapshot(`${a}/old`, `${a}/one`)));
    expect(racers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
    expect(await readdir(`${pool.path}/.treelease/jobs`)).toEqual([]);
  });

  test("refuses paths that lead out of its areas, and deletes only roots", async () => {
    const { pool, a } = await poolFor();
    const outside = await tempDir();
    await pool.create(`${a}/r`);
    await symlink(outside, `${a}/out`);
    await symlink(`${a}/r`, `${a}/alias`);
    await mkdir(`${a}/plain`);
    const paths = [pool.path, `${outside}/x`, `${a}/../a/r`, `${a}/r/`, `${a}/out/x`, `${a}/r/x`, "r", `${a}/x\0y`];
    for (const path of [...paths, `${pool.path}/.treelease/ballast`, `${a}/${"n".repeat(256)}`]) {
      expect((await refusal(pool.create(path))).code).toBe("resource_invalid");
      expect((await refusal(pool.delete(path))).code).toBe("resource_invalid");
    }
    for (const name of ["alias", "plain"])
      expect((await refusal(pool.delete(`${a}/${name}`))).reason).toBe("not_a_root");
    expect((await refusal(pool.snapshot(`${a}/plain`, `${a}/s`))).code).toBe("resource_not_found");
    expect((await refusal(pool.area("../x"))).code).toBe("resource_invalid");
    expect(await pool.inspect(`${a}/r`)).toBeDefined();
    expect(await readdir(outside)).toEqual([]);
  });

  test("keeps a root with a mount inside, and deletes its twin, however often asked", async () => {
    const { pool, a } = await poolFor();
    const outside = await tempDir();
    for (const name of ["kept", "twin"]) await pool.create(`${a}/${name}`);
    await sh(a, `echo data > '${outside}/f'; mkdir kept/m twin/m; mount --bind '${outside}' kept/m`);
    expect((await refusal(pool.delete(`${a}/kept`))).reason).toBe("mounted");
    await Promise.all([1, 2, 3].map(() => pool.delete(`${a}/twin`)));
    await pool.delete(`${a}/never/was`);
    expect(await readdir(a)).toEqual(["kept"]);
    expect(await readFile(`${a}/kept/m/f`, "utf8")).toBe("data\n");
  });

  test("deletes nested, sealed and closed subvolumes without root, and follows no link", async () => {
    const { result } = await asOwner(`
      for (const name of ["r", "closed", "twin"]) await pool.create(a + "/" + name);
      await sh(\`echo kept > twin/f; btrfs sub create twin/n; chmod 0 closed; cd r; ln -s ../twin link; mkdir -p x/y
        btrfs sub create x/y/n; btrfs sub create "x/y/n/$(printf 'a\\\\377')"; touch x/y/n/f
        btrfs property set x/y/n ro true; chmod 0 x/y; chmod 500 x\`);
      await pool.seal(a + "/r");
      const moved = await pool.rename(a + "/r", a + "/elsewhere/r").catch((error) => error.code);
      await pool.delete(a + "/r");
      await pool.delete(a + "/closed");
      return [moved, await sh("ls -A . twin | xargs")];`);
    expect(result).toEqual(["resource_invalid", ".: elsewhere twin twin: f n"]);
  });

  test("stops a runaway writer, also in a nested subvolume, while its neighbour works", async () => {
    const { result } = await asOwner(`
      for (const name of ["runaway", "neighbour"]) await pool.create(a + "/" + name);
      await sh("btrfs sub create runaway/nested");
      const [stopped] = await Promise.all([
        sh("head -c 60M /dev/zero > runaway/nested/f").catch((error) => error.message),
        sh("for n in 1 2 3 4 5 6 7 8; do head -c 1M /dev/zero > neighbour/$n; done"),
      ]);
      await fill("runaway");
      await sh("head -c 4M /dev/zero > neighbour/after");
      const usage = await pool.inspect(a + "/runaway");
      await pool.rename(a + "/runaway", a + "/renamed");
      await pool.delete(a + "/renamed");
      return { stopped, usage, left: await fs.readdir(a) };`);
    expect(result.stopped).toContain("quota exceeded");
    expect(result.usage.chargedBytes).toBeGreaterThan(15 * MIB);
    expect(result.usage.chargedBytes).toBeLessThan(16.25 * MIB);
    expect(result.left).toEqual(["neighbour"]);
  });

  test("holds roots that share a limit to it together, and a trusted one to the ceiling alone", async () => {
    const { pool, a } = await poolFor();
    await pool.create(`${a}/first`);
    await write(`${a}/first/f`, 10);
    await pool.snapshot(`${a}/first`, `${a}/second`, { limit: { sharedWith: `${a}/first` } });
    expect((await refusal(write(`${a}/second/g`, 10))).errno).toBe(-122);
    await pool.create(`${a}/trusted`, { limit: "ceiling" });
    await write(`${a}/trusted/f`, 30);
    expect((await refusal(write(`${a}/trusted/g`, 30))).errno).toBe(-122);
  });

  test("a full pool still answers, and deletes sealed and nested roots without root", async () => {
    const { result } = await asOwner(`
      for (const name of ["sealed", "nesting"]) await pool.create(a + "/" + name);
      await sh("btrfs sub create nesting/n; echo x > sealed/f");
      await pool.seal(a + "/sealed");
      await pool.create(a + "/hog", { limit: "ceiling" });
      await fill("hog");
      const { availableBytes, problems } = await pool.status();
      const refused = await pool.snapshot(a + "/sealed", a + "/s").catch((error) => error.code);
      for (const name of ["sealed", "nesting", "hog"]) await pool.delete(a + "/" + name);
      await pool.reserve({ bytes: 50 * 2 ** 20, purpose: "after" });
      await pool.close();
      return { availableBytes, problems, refused, left: await fs.readdir(a) };`);
    expect(result).toEqual({ availableBytes: 0, problems: [], refused: "resource_exhausted", left: [] });
  });

  test("200 untouched snapshots fit in a default pool, each under a limit of its own", async () => {
    const { pool, a } = await poolFor({});
    await pool.create(`${a}/source`);
    await write(`${a}/source/f`, 4);
    await pool.seal(`${a}/source`);
    const before = (await pool.status()).usedBytes;
    const roots = await Promise.all(Array.from({ length: 200 }, (_, n) => pool.snapshot(`${a}/source`, `${a}/${n}`)));
    expect((await pool.status()).usedBytes - before).toBeLessThan(200 * 64 * 1024);
    for (const { path } of roots) {
      const { ownBytes, chargedBytes, limitBytes } = await pool.inspect(path);
      expect([chargedBytes, limitBytes]).toEqual([ownBytes, 2048 * MIB]);
    }
  });

  test("refuses by name when every quota group is taken, and reuses one once it is empty", async () => {
    const { volume, a } = await poolFor();
    await sh(volume.path, `sed -i 's/"slotCount":512/"slotCount":3/' .treelease/pool.json`);
    const pool = await openPool(volume);
    for (const name of ["1", "2", "3"]) await pool.create(`${a}/${name}`);
    expect((await refusal(pool.create(`${a}/4`))).reason).toBe("no_free_group");
    await pool.delete(`${a}/1`);
    await pool.create(`${a}/4`);
  });

  test("generations published from one lasting root leak no space and no group, without root", async () => {
    const { result } = await asOwner(`
      const [work, next, current] = ["work", "next", "current"].map((name) => a + "/" + name);
      const look = async () => {
        await pool.reclaim();
        const { usedBytes, uuid } = await pool.status();
        const groups = await fs.readdir("/sys/fs/btrfs/" + uuid + "/qgroups");
        return { usedBytes, counts: [groups.length, (await fs.readdir(pool.path + "/.treelease/slots")).length] };
      };
      const options = { sealed: true, limit: { sharedWith: work } };
      await pool.create(work);
      await pool.snapshot(work, current, options);
      const looks = [];
      for (let round = 1; round <= 40; round++) {
        await fs.writeFile(work + "/" + (round % 5), Buffer.alloc(200_000, round));
        await pool.snapshot(work, next, options);
        await pool.exchange(next, current);
        await pool.delete(next);
        if (round % 30 === 10) looks.push(await look());
      }
      return looks;`);
    expect(result[1].counts).toEqual(result[0].counts);
    expect(result[1].usedBytes - result[0].usedBytes).toBeLessThan(100_000);
  });

  test("mounting removes the empty groups that deleted sources strand, and no other", async () => {
    const { volume, pool, a } = await poolFor();
    const ids = {};
    for (const name of ["shared", "stranded"]) {
      ids[name] = (await pool.create(`${a}/${name}`)).id;
      await write(`${a}/${name}/f`, 1);
      await pool.snapshot(`${a}/${name}`, `${a}/${name}-copy`);
      await pool.delete(`${a}/${name}`);
    }
    await pool.reclaim();
    await pool.delete(`${a}/stranded-copy`);
    await pool.reclaim();
    await unmountPool(volume);
    await mountPool(volume);
    const groups = await groupsOf((await pool.status()).uuid);
    expect(groups).toContain(`0_${ids.shared}`);
    expect(groups).not.toContain(`0_${ids.stranded}`);
  });
});
