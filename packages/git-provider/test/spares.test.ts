import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { git, sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { DAY_MS, ownerOf, setUp } from "./harness.js";

const spareCount = async (t) =>
  (await readdir(join(t.stateDir, "spares")).catch(() => [])).filter((name) => name.endsWith(".json")).length;

describe("spares", () => {
  it("are made by warm, unseen by the user's repository, and each claimed once", async () => {
    const t = await setUp({ config: { warm: { spares: 2 } } });
    expect(await t.warm()).toMatchObject({ ready: 2, made: 2 });
    expect(await t.warm()).toMatchObject({ ready: 2, made: 0 });
    expect((await git(t.checkout, "worktree", "list")).split("\n")).toHaveLength(1);
    await t.push({ f: "two\n" });
    const all = await Promise.all(["a", "b", "c"].map((id) => t.acquire("work", { owner: ownerOf(id) })));
    expect(all.map(({ data }) => data.method).sort()).toEqual(["checkout", "spare", "spare"]);
    for (const { dir } of all) expect(await sh(dir, "cat f; git status --porcelain")).toBe("two");
  });

  it("are refilled once things are quiet", async () => {
    const t = await setUp({ config: { warm: { idleSeconds: 0 } } });
    await t.acquire("fresh");
    await expect.poll(() => t.events, { timeout: 60_000 }).toMatchObject([{ type: "spare_ready" }]);
    await t.provider.settled();
    expect((await t.acquire("fresh", { owner: ownerOf("w2") })).data.method).toBe("spare");
  });

  it("are waited for when one is being made, as that is sooner than another checkout", async () => {
    const config = { setup: "touch ../started; sleep 1", setupWhen: ["f"], warm: { idleSeconds: 0, setup: true } };
    const t = await setUp({ config });
    const { dir } = await t.acquire("fresh", { config: { warm: { idleSeconds: 0.2 } } });
    await sh(dir, "rm ../started");
    await expect.poll(() => existsSync(join(dir, "../started")), { timeout: 60_000 }).toBe(true);
    expect((await t.acquire("fresh", { owner: ownerOf("w2") })).data.method).toBe("prepared");
  });

  it.each([
    ["attributes that changed", (t) => t.push({ ".gitattributes": "f eol=crlf\n" }), "one\r\n"],
    ["checkout settings that changed", (t) => git(t.checkout, "config", "core.autocrlf", "true"), "one\r\n"],
    ["a file that was edited", (t) => sh(t.stateDir, "for f in scratch/*/tree/f; do echo two > $f; done"), "one\n"],
    ["a file that was added", (t) => sh(t.stateDir, "for d in scratch/*/tree; do touch $d/extra; done"), "one\n"],
    ["a tree that was deleted", (t) => sh(t.stateDir, "rm -r scratch/*/tree"), "one\n"],
    ["an index that was damaged", (t) => sh(t.stateDir, "for f in scratch/*/index; do echo x > $f; done"), "one\n"],
    ["a week without use", (t) => t.advance(7 * DAY_MS), "one\n"],
  ])("give way to a plain checkout after %s", async (_name, spoil, content) => {
    const t = await setUp();
    await t.warm();
    await spoil(t);
    const { dir, data } = await t.acquire("fresh");
    expect([data.method, await sh(dir, "cat f; git status --porcelain; echo .")]).toEqual(["checkout", `${content}.`]);
    await t.provider.settled();
    expect([await spareCount(t), await sh(t.stateDir, "ls scratch")]).toEqual([0, ""]);
  });

  it.each([
    ["watched", 150],
    ["watched from their recycling", 2700],
  ])("are used while %s and untouched, and not once something has written to them", async (_name, files) => {
    // Few files with long names make the index of a large tree.
    const folder = `${"d".repeat(250)}/`.repeat(3);
    const paths = Array.from({ length: files }, (_, index) => [`${folder}${index}`, ""]);
    const t = await setUp({ repository: { files: Object.fromEntries(paths) } });
    const methodAfter = async (script, id) => {
      await t.warm();
      await sh(t.stateDir, `cd scratch/*/tree; ${script}`);
      const { data, dir } = await t.acquire("fresh", { owner: ownerOf(id) });
      expect(await sh(dir, "git status --porcelain --ignored")).toBe("");
      await t.provider.settled();
      await t.finish(ownerOf(id));
      return data.method;
    };
    expect(await methodAfter(`cat ${folder}1; ls -R`, "a")).toBe("spare");
    expect(await methodAfter(`echo x >> ${folder}1`, "b")).toBe("checkout");
    expect(await methodAfter(`cp -al . ../../../backup; echo x >> ../../../backup/f`, "c")).toBe("checkout");
    expect(await methodAfter("true", "d")).toBe("recycled");
  });

  it("leave nothing behind when the lease for one cannot be written", async () => {
    const t = await setUp();
    await t.warm();
    await sh(t.stateDir, "ln -s /dev/null/nowhere leases");
    await expect(t.acquire("fresh")).rejects.toThrow();
    await t.provider.settled();
    expect(await sh(t.stateDir, "find spares scratch workspaces -mindepth 1 ! -name .reserve")).toBe("");
    expect((await git(t.checkout, "worktree", "list")).split("\n")).toHaveLength(1);
  });

  it("lapse after a week, and go when the disk is past its limit", async () => {
    let freeBytes = 2 ** 40;
    const t = await setUp({ provider: { diskSpace: async () => ({ totalBytes: 2 ** 40, freeBytes }) } });
    const countAfterPass = async () => t.reconcile().then(() => spareCount(t));
    await t.warm();
    t.advance(6 * DAY_MS);
    expect(await countAfterPass()).toBe(1);
    t.advance(DAY_MS);
    expect(await countAfterPass()).toBe(0);
    await t.warm();
    freeBytes = 1;
    expect(await countAfterPass()).toBe(0);
  });
});

describe("recycling", () => {
  it("makes a clean worktree the next spare of its own scope, under a new name", async () => {
    const t = await setUp();
    const first = await t.acquire("work");
    await t.finish();
    expect((await t.acquire("fresh", { owner: ownerOf("w1", "e1", "other") })).data.method).toBe("checkout");
    const second = await t.acquire("fresh", { owner: ownerOf("w2") });
    expect([second.data.method, existsSync(first.dir)]).toEqual(["recycled", false]);
    expect(second.env.TREELEASE_LEASE).not.toBe(first.env.TREELEASE_LEASE);
  });

  it("keeps no more than the configured number", async () => {
    const t = await setUp();
    const owners = ["a", "b", "c"].map((id) => ownerOf(id));
    await Promise.all(owners.map((owner) => t.acquire("fresh", { owner })));
    await Promise.all(owners.map((owner) => t.finish(owner)));
    expect([await spareCount(t), (await readdir(join(t.stateDir, "scratch"))).length]).toEqual([1, 1]);
  });

  it("passes over a workspace that held unsaved work, and every clone", async () => {
    const t = await setUp();
    await sh((await t.acquire("fresh")).dir, "echo mine > f");
    await t.acquire("clone", { owner: ownerOf("w2") });
    await Promise.all([t.finish(), t.finish(ownerOf("w2"))]);
    expect(await spareCount(t)).toBe(0);
  });
});

describe.each(["work", "clone"])("prepared spares for %s", (mode) => {
  const prepared = (root) => ({
    setup: `mkdir -p node_modules; echo "$PWD $(cat lock) [$TREELEASE_REF]" > node_modules/installed; echo generated > out.txt; echo setup >> '${root}/calls'`,
    teardown: `echo teardown >> '${root}/calls'`,
    setupWhen: ["lock"],
    copy: [".env"],
    warm: { setup: true },
  });

  it("have run setup at the path that they keep, and run it again only when a watched file differs", async () => {
    const t = await setUp({ repository: { files: { lock: "1" } } });
    const config = prepared(t.root);
    await sh(t.checkout, "echo A=1 > .env");
    await t.warm(mode, config);
    const head = await t.push({ f: "two\n" });
    const first = await t.acquire(mode, { config });
    expect(first.data).toMatchObject({ method: "prepared", setup: "current" });
    expect(await sh(first.dir, "cat node_modules/installed f .env; git status -sb; git rev-parse HEAD")).toMatch(
      new RegExp(`^${first.dir} 1 \\[\\]\ntwo\nA=1\n## agent/work-w1.*\n\\?\\? out.txt\n${head}$`),
    );
    expect((await t.finish()).rescueId).toBeUndefined();

    await t.warm(mode, config);
    await t.push({ lock: "2" });
    const second = await t.acquire(mode, { config, owner: ownerOf("w2") });
    expect(second.data).toMatchObject({ method: "prepared", setup: "ran" });
    expect(await sh(second.dir, "cat node_modules/installed")).toBe(`${second.dir} 2 [${second.ref}]`);
  });

  it("show a tracked file that setup edited as edited, and are not used once somebody else has", async () => {
    const t = await setUp({ repository: { files: { lock: "1" } } });
    const config = { ...prepared(t.root), setup: "echo two > f" };
    await t.warm(mode, config);
    const { dir, data } = await t.acquire(mode, { config });
    expect([data.method, await git(dir, "status", "--porcelain")]).toEqual(["prepared", " M f"]);
    await t.warm(mode, config);
    await sh(t.stateDir, `for d in workspaces/*; do test "$PWD/$d" = "${dir}" || printf 2 > $d/lock; done`);
    expect((await t.acquire(mode, { config, owner: ownerOf("w2") })).data.method).toBe("checkout");
  });

  it("are not used after a write through a link that setup made", async () => {
    const t = await setUp({ repository: { files: { lock: "1" } } });
    const config = { ...prepared(t.root), setup: `ln -f f '${t.root}/outside'` };
    await t.warm(mode, config);
    await sh(t.root, "echo foreign >> outside");
    expect((await t.acquire(mode, { config })).data.method).toBe("checkout");
  });

  it("serve only the config that they were made for, and run teardown when discarded", async () => {
    const t = await setUp({ repository: { files: { lock: "1" } } });
    const config = prepared(t.root);
    await t.warm(mode, config);
    expect((await t.acquire(mode, { config: { ...config, setup: "true" } })).data.method).toBe("checkout");
    t.advance(7 * DAY_MS);
    await t.reconcile();
    expect([await sh(t.root, "cat calls"), (await readdir(join(t.stateDir, "workspaces"))).length]).toEqual([
      "setup\nteardown",
      1,
    ]);
  });
});
