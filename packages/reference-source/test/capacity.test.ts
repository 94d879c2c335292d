import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { canTestPool } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { addNoise, alice, MiB, standIn, usePool, viewed } from "./harness.js";

describe.skipIf(!(await canTestPool()))("capacity", () => {
  const setUpPool = usePool({ ceilingBytes: 64 * MiB, perRootBytes: 32 * MiB });

  /** Leaves `freeBytes` of the pool for the test, so that small repositories fill it. */
  async function setUp(freeBytes: number) {
    const world = await setUpPool();
    await world.pool.reclaim();
    const bytes = Math.max((await world.pool.status()).availableBytes - freeBytes, 0);
    const ballast = await world.pool.reserve({ bytes, purpose: "test" });
    /** A source takes twice its noise: the file, and git's object. */
    const add = async (name: string, noiseBytes = 2 * MiB) => {
      const repository = await world.server.addRepository(name);
      await addNoise(repository, noiseBytes);
      return { authority: alice, url: repository.url, repository };
    };
    const cached = async () => (await world.reference.usage()).sources.map(({ url }) => url.split("/").at(-1));
    return { ...world, add, cached, [Symbol.asyncDispose]: () => ballast.release() };
  }

  it("evicts the least recently used source, only when room is needed, and never by age", async () => {
    await using world = await setUp(15 * MiB);
    const { reference, add, cached, clock } = world;
    const [a, b, c, d] = [await add("a"), await add("b"), await add("c"), await add("d")];
    const dirs = [];
    for (const request of [a, b, c, a]) dirs.push((await reference.get({ ...request, holdSeconds: 0 })).dir);
    clock.pass(1000 * 24 * 3600);
    await reference.reconcile();
    expect(await cached()).toEqual(["b", "c", "a"]);
    await reference.get(d);
    expect(await cached()).toEqual(["c", "a", "d"]);
    expect(dirs.map(existsSync)).toEqual([true, false, true, true]);
  });

  it("refuses, and evicts nothing, when eviction cannot make room", async () => {
    await using world = await setUp(9 * MiB);
    const { reference, add, cached, roots } = world;
    await reference.get({ ...(await add("small", MiB)), holdSeconds: 0 });
    await reference.get(await add("held"));
    const error = await reference.get(await add("large", 4 * MiB)).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "resource_exhausted", reason: "pool_full" });
    expect(error.message).not.toMatch(/small|held|used and/);
    expect([await cached(), (await roots("staging")).length]).toEqual([["small", "held"], 2]);
  });

  it("evicts nothing for a source whose download would fit, but whose files would not", async () => {
    await using world = await setUp(7 * MiB);
    const { reference, add, cached, stateDir } = world;
    await reference.get({ ...(await add("unused")), holdSeconds: 0 });
    const { repository, ...request } = await add("large", 2.75 * MiB);
    await repository.commit({ zeros: "0".repeat(12 * MiB) });
    await expect(reference.get(request)).rejects.toMatchObject({ reason: "pool_full" });
    expect([await cached(), await readdir(`${stateDir}/reference/trials`)]).toEqual([["unused"], []]);
  });

  it.each([
    ["does not fit", 36],
    ["fits", 56],
  ])("evicts nothing for a source past its limit, whose download %s", async (_how, freeMiB) => {
    await using world = await setUp(freeMiB * MiB);
    const { reference, add, cached } = world;
    for (const name of ["a", "b"]) await reference.get({ ...(await add(name, 8 * MiB)), holdSeconds: 0 });
    await expect(reference.get(await add("large", 17 * MiB))).rejects.toMatchObject({ reason: "source_too_large" });
    expect(await cached()).toEqual(["a", "b"]);
  });

  it("does not count on the room of a generation that has gone since the last refresh", async () => {
    await using world = await setUp(20 * MiB);
    const { reference, add, cached, clock, pool } = world;
    const { repository, ...request } = await add("a");
    await reference.get({ ...request, holdSeconds: 0 });
    await addNoise(repository, 1024);
    clock.pass(301);
    await reference.get({ ...request, holdSeconds: 0 });
    await reference.reconcile();
    const need = { bytes: (await pool.reclaim()).availableBytes + 3 * MiB, purpose: "test" };
    await expect(reference.withRoom({}, () => pool.reserve(need))).rejects.toMatchObject({ reason: "pool_full" });
    expect(await cached()).toEqual(["a"]);
  });

  it("evicts for a refresh whose download does not fit", async () => {
    await using world = await setUp(11 * MiB);
    const { reference, add, cached, clock } = world;
    const { repository, ...request } = await add("growing", 1024);
    await reference.get(request);
    await reference.get({ ...(await add("unused", 4 * MiB)), holdSeconds: 0 });
    const commit = await addNoise(repository, 3.5 * MiB, "more");
    clock.pass(301);
    expect(await reference.get(request)).toMatchObject({ commit, freshness: "fresh" });
    expect(await cached()).toEqual(["growing"]);
  });

  it("protects a source while a lease, a timed lease, a view, a pin or a reader's presence lasts", async () => {
    await using world = await setUp(12 * MiB);
    const { reference, open, add, cached, clock, pool } = world;
    const request = await add("a");
    const protections = {
      lease: async () => (await open().get(request)).release,
      timed: async () => {
        const other = open();
        await other.get({ ...request, holdSeconds: 60 }).then(other.close);
        return () => clock.pass(60);
      },
      view: async () => {
        await reference.get({ ...request, holdSeconds: 0 });
        return (await reference.view(request)).release;
      },
      pin: async () => {
        const id = await open().withRoot(request, (root) => root.pin("worktree-1").then(() => root.source.id));
        return () => reference.unpin(id, "worktree-1");
      },
      presence: async () => standIn((await reference.get({ ...request, holdSeconds: 0 })).dir),
    };
    const need = { bytes: 10 * MiB, purpose: "test" };
    const makeRoom = async () => (await reference.withRoom({}, () => pool.reserve(need))).release();
    for (const [name, protect] of Object.entries(protections)) {
      const end = await protect();
      await expect(makeRoom(), name).rejects.toMatchObject({ reason: "pool_full" });
      expect(await cached(), name).toEqual(["a"]);
      await end();
      await makeRoom();
      expect(await cached(), name).toEqual([]);
    }
  });

  it("leaves no quota group of a source that was refreshed and then evicted", async () => {
    await using world = await setUp(12 * MiB);
    const { open, add, pool, cached } = world;
    const reference = open({ refreshCooldownSeconds: 0 });
    const groups = async () => {
      await pool.reclaim();
      return (await readdir(`/sys/fs/btrfs/${(await pool.status()).uuid}/qgroups`)).filter((name) => /^0_/.test(name));
    };
    const before = await groups();
    const { repository, ...request } = await add("a");
    for (const content of ["one", "two", "three"]) {
      await repository.commit({ [content]: content });
      await reference.get({ ...request, holdSeconds: 0 });
      await viewed(reference, alice);
    }
    expect((await groups()).length).toBeGreaterThan(before.length);
    await (await reference.withRoom({}, () => pool.reserve({ bytes: 10 * MiB, purpose: "test" }))).release();
    expect([await cached(), await groups()]).toEqual([[], before]);
  });

  it("counts the generations that readers still stand in against the source's limit", async () => {
    await using world = await setUp(64 * MiB);
    const { open, add } = world;
    const reference = open({ refreshCooldownSeconds: 0 });
    const { repository, ...request } = await add("a", 5 * MiB);
    const leaves = [];
    const outcomes = [];
    for (let round = 0; round < 4 && outcomes.at(-1)?.freshness !== "stale"; round++) {
      outcomes.push(await reference.get(request));
      leaves.push(await standIn(outcomes[0].dir));
      await addNoise(repository, 5 * MiB);
    }
    expect(outcomes[1]).toMatchObject({ freshness: "fresh" });
    expect(outcomes.at(-1)).toMatchObject({ refreshError: { message: expect.stringContaining("limit of 32 MiB") } });
    for (const leave of leaves) await leave();
    expect(await reference.get(request)).toMatchObject({ commit: await repository.git("rev-parse", "HEAD") });
  });
});
