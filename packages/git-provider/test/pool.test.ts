import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { mountPool, openPool, unmountPool } from "@treelease/btrfs-pool";
import { canTestPool, commitFiles, createTestPool, git, OTHER_USER, runAsUser, sh } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY_MS, ownerOf, setUp } from "./harness.js";

const MIB = 2 ** 20;

async function setUpOnPool({ config = {}, repository = {}, ...limits } = {}) {
  const volume = await createTestPool(limits);
  const pool = await openPool(volume);
  onTestFinished(() => pool.close().then(volume.dispose));
  const t = await setUp({ config: { pool: true, ...config }, repository, provider: { pool: async () => pool } });
  return Object.assign(t, { pool, volume, roots: () => readdir(join(pool.path, "workspaces")) });
}

describe.skipIf(!(await canTestPool()))("workspaces on the pool", () => {
  it.each(["fresh", "work", "clone"])(
    "come in a burst, as %s snapshots of a template that follows the base",
    async (mode) => {
      const t = await setUpOnPool({ config: { warm: { spares: 0 } } });
      await t.warm(mode);
      const head = await t.push({ f: "two\n" });
      const owners = Array.from({ length: 8 }, (_, index) => ownerOf(`w${index}`));
      const all = await Promise.all(owners.map((owner) => t.acquire(mode, { owner })));
      await sh(all[0].dir, "echo mine > f");
      for (const { dir, data } of all.slice(1)) {
        expect([data.method, await sh(dir, "git rev-parse HEAD; cat f; git status --porcelain")]).toEqual([
          "snapshot",
          `${head}\ntwo`,
        ]);
      }
      const fates = await Promise.all(owners.map((owner) => t.finish(owner)));
      expect(fates.map(({ fate, rescueId }) => [fate, rescueId !== undefined])).toEqual(
        owners.map((_, index) => ["removed", index === 0]),
      );
      expect(await t.roots()).toHaveLength(1);
      t.advance(7 * DAY_MS);
      await t.reconcile();
      expect(await t.roots()).toEqual([]);
    },
  );

  it.each([
    ["nothing", "cat f", true],
    ["a write that is still in memory", "echo two >> f", false],
    ["a write that has reached the disk", "echo two >> f; sync f", false],
    ["a change of mode", "chmod 600 f", false],
  ])("are never handed out changed, after %s", async (_name, script, isUsed) => {
    const t = await setUpOnPool();
    await t.warm();
    const spare = await sh(t.stateDir, `grep -h '"origin":"snapshot"' spares/*`).then(JSON.parse);
    await sh(spare.site.dir, script);
    const { dir } = await t.acquire("fresh");
    expect(dir === spare.site.dir).toBe(isUsed);
    expect(await sh(dir, "cat f; git status --porcelain")).toBe("one");
  });

  it("are rescued once, though a removal is cut short between the root and its registration", async () => {
    const t = await setUpOnPool();
    const { dir } = await t.acquire("fresh");
    await commitFiles(dir, { g: "mine" });
    await sh(dir, "echo mine > notes");
    const remove = t.pool.delete;
    t.pool.delete = (path) => remove(path).then(() => Promise.reject(new Error("cut short")));
    expect(await t.finish()).toMatchObject({ fate: "cleanup_failed" });
    t.pool.delete = remove;
    const { fate, rescueId } = await t.finish();
    expect([fate, await readdir(join(t.stateDir, "rescues"))]).toEqual(["removed", expect.arrayContaining([rescueId])]);
    expect((await t.provider.rescues.list()).rescues).toHaveLength(1);
  });

  it("start at another base without moving the template, also where attributes differ", async () => {
    const t = await setUpOnPool();
    await t.warm();
    await t.push({ f: "topic\n" }, "topic");
    await t.push({ ".gitattributes": "f eol=crlf\n" }, "crlf");
    const take = async (base) => {
      const { dir, data } = await t.acquire("fresh", { owner: ownerOf(base ?? "main"), params: { base } });
      return [data.method, await sh(dir, "cat f; git status --porcelain; echo .")];
    };
    expect([await take("topic"), await take("crlf"), await take(undefined)]).toEqual([
      ["snapshot", "topic\n."],
      ["checkout", "one\r\n."],
      ["snapshot", "one\n."],
    ]);
  });

  it("stop a runaway writer at its limit, while its neighbour goes on, and can still be released", async () => {
    const t = await setUpOnPool({ ceilingBytes: 256 * MIB, perRootBytes: 16 * MIB });
    const [runaway, neighbour] = [await t.acquire("work"), await t.acquire("work", { owner: ownerOf("w2") })];
    await expect(
      sh(runaway.dir, "mkdir node_modules; dd if=/dev/zero of=node_modules/big bs=1M count=64 conv=fsync"),
    ).rejects.toThrow(/quota exceeded/i);
    await commitFiles(neighbour.dir, { fine: "x".repeat(4 * MIB) });
    expect(await t.finish()).toMatchObject({ fate: "removed" });
  });

  it("make room by dropping another repository's template, and are refused when nothing can go", async () => {
    const t = await setUpOnPool({ ceilingBytes: 64 * MIB, config: { warm: { spares: 0 } } });
    const large = async (name) => {
      await sh(
        t.root,
        `git init -q ${name}; cd ${name}; yes | head -c ${36 * MIB} > blob; git add blob; git commit -qm blob`,
      );
      return { checkout: join(t.root, name) };
    };
    const [first, second] = [await large("a"), await large("b")];
    await t.warm("fresh", first);
    expect((await t.acquire("fresh", { config: second })).data.method).toBe("snapshot");
    await expect(t.acquire("fresh", { config: first, owner: ownerOf("w2") })).rejects.toMatchObject({
      code: "resource_exhausted",
    });
    expect(await t.leases()).toHaveLength(1);
  });

  it("are prepared there too", async () => {
    const config = { setup: "mkdir node_modules; pwd > node_modules/at", setupWhen: ["f"], warm: { setup: true } };
    const t = await setUpOnPool({ config });
    await t.warm();
    const { dir, data } = await t.acquire("fresh");
    expect([data.method, data.setup, await sh(dir, "cat node_modules/at")]).toEqual(["prepared", "current", dir]);
  });

  it("keep their leases, and write nothing to the bare mount point, while the pool is away", async () => {
    const t = await setUpOnPool();
    const { dir } = await t.acquire("work");
    await t.warm();
    await unmountPool(t.volume);
    expect(await t.finish()).toMatchObject({ fate: "kept" });
    await expect(t.acquire("fresh", { owner: ownerOf("w2") })).rejects.toMatchObject({ reason: "pool_unmounted" });
    await Promise.all([t.reconcile(), t.sweep()]);
    expect([await readdir(t.volume.path), await git(t.checkout, "worktree", "list")]).toEqual([
      [],
      expect.stringContaining(dir),
    ]);
    await mountPool(t.volume);
    expect(await t.reconcile()).toMatchObject([{ fate: "removed" }]);
    expect(existsSync(dir)).toBe(false);
  });

  it("need no root", async () => {
    const volume = await createTestPool({ owner: OTHER_USER });
    onTestFinished(volume.dispose);
    const body = `
      const [{ createHost }, { createRepository }] = await Promise.all([load("host"), load("fixtures")]);
      const { checkout } = await createRepository();
      const resource = { provider: "git", config: { checkout, pool: true } };
      const host = await createHost({ stateDir: input.stateDir, pool: { path: input.path }, bindings: { default: { resource } } });
      const { owner, data } = await host.acquire();
      const [{ fate }] = await host.finish(owner, { execution: "completed" });
      await host.close();
      return [data.method, fate];`;
    const { home, stateDir, path } = volume;
    expect(await runAsUser(body, { home, input: { stateDir, path } })).toEqual(["snapshot", "removed"]);
  });
});
