import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { mountPool, unmountPool } from "@treelease/btrfs-pool";
import { canTestPool, exec, PACKAGES, sh, tempDir } from "@treelease/fixtures";
import { identifySelf, pathExists } from "@treelease/system";
import { describe, expect, test } from "vitest";
import { DAY_MS, startProcess, useWorld } from "./world.js";

describe.skipIf(!(await canTestPool()))("cleanup", () => {
  const world = useWorld({ ceilingBytes: 2 ** 27, perRootBytes: 2 ** 26 });

  test.each([
    ["an edit", "echo x > f", "unsaved"],
    ["an untracked file", "echo x > new", "unsaved"],
    ["an ignored file", "echo x > .env", "unsaved"],
    ["a commit", "git commit -q --allow-empty -m Work", "unsaved"],
    ["a commit that HEAD has left", "echo x > f; git commit -qam Work; git checkout -q HEAD~", "unsaved"],
    ["a stash", "echo x > f; git stash -q", "unsaved"],
    ["an edit hidden from status", "git update-index --assume-unchanged f; echo x > f", "unsaved"],
    ["a missing .git", "rm -rf .git", "unknown"],
    ["a file beside the work tree", "echo x > ../notes", "unknown"],
  ])("retains %s for good, and removes a clean twin", async (_what, script, reason) => {
    const { create, release, worktrees, clock } = world.begin();
    const [released, expired, twin] = [await create(), await create(), await create()];
    for (const { dir } of [released, expired]) await sh(dir, script);
    await sh(twin.dir, "mkdir node_modules; echo x > node_modules/a; git status");
    expect(await release(released)).toMatchObject({ outcome: "retained", reason });
    clock.ms += 400 * DAY_MS;
    expect(await worktrees.reconcile()).toMatchObject({ removed: [twin.id], retained: [{ reason }, { reason }] });
    expect(await Promise.all([released, expired, twin].map(({ dir }) => pathExists(dir)))).toEqual([true, true, false]);
  });

  test("removes a worktree whose commit has reached its remote", async () => {
    const { create, release } = world.begin();
    const repository = await world.server.addRepository("upstream");
    const worktree = await create({ url: repository.url });
    await sh(worktree.dir, "git switch -qc fix; echo x > f; git add f; git commit -qm Fix");
    expect(await release(worktree)).toMatchObject({ reason: "unsaved" });
    await sh(worktree.dir, 'git -c remote.origin.pushurl="$REMOTE" push -q origin fix', { REMOTE: repository.dir });
    expect(await release(worktree)).toMatchObject({ outcome: "removed" });
  });

  test("only resume and renew move the clock", async () => {
    const { create, worktrees, authority, clock } = world.begin();
    const [resumed, renewed, used] = [await create(), await create(), await create()];
    clock.ms += 2 * DAY_MS;
    await worktrees.resume({ authority, id: resumed.id });
    await worktrees.renew({ authority, id: renewed.id });
    await worktrees.changes({ authority, id: used.id });
    await sh(used.dir, "echo x > f; git checkout -q f");
    clock.ms += DAY_MS - 1;
    expect((await worktrees.reconcile()).removed).toEqual([]);
    clock.ms += 1;
    expect((await worktrees.reconcile()).removed).toEqual([used.id]);
    clock.ms += 2 * DAY_MS;
    expect((await worktrees.reconcile()).removed).toHaveLength(2);
  });

  test("retained work can be resumed, and goes once it is no longer work", async () => {
    const { create, release, worktrees, authority } = world.begin();
    const { id, dir } = await create();
    await sh(dir, "echo x > f");
    await release({ id });
    await expect(worktrees.renew({ authority, id })).rejects.toMatchObject({ reason: "released" });
    expect(await worktrees.resume({ authority, id })).toMatchObject({ dir, state: "active" });
    await release({ id });
    await sh(dir, "git checkout -q f");
    expect((await worktrees.reconcile()).removed).toEqual([id]);
  });

  test("a live worker, a process inside and an uncertain worker each protect it, and none is signalled", async () => {
    const { create, worktrees, clock } = world.begin();
    const worker = await startProcess();
    const [held, entered] = [await create({ worker: worker.pid }), await create()];
    const uncertain = await create({ worker: { ...(await identifySelf()), pidNamespace: "pid:[1]" } });
    const shell = await startProcess(join(entered.dir, "src"));
    clock.ms += 4 * DAY_MS;
    expect((await worktrees.reconcile()).retained.map(({ reason }) => reason)).toEqual(Array(3).fill("in_use"));
    const child = await startProcess(held.dir);
    for (const { kill } of [worker, shell]) expect(await kill()).toEqual([null, "SIGKILL"]);
    expect((await worktrees.reconcile()).removed).toEqual([entered.id]);
    await child.kill();
    expect(await worktrees.reconcile()).toMatchObject({ removed: [held.id], retained: [{ id: uncertain.id }] });
  });

  test("one worker's release does not take it from another", async () => {
    const { create, worktrees, authority } = world.begin();
    const [first, second] = [await startProcess(), await startProcess()];
    const { id } = await create({ worker: first.pid });
    await worktrees.resume({ authority, id, worker: second.pid });
    expect(await worktrees.release({ authority, id, worker: second.pid })).toMatchObject({ reason: "in_use" });
    expect(await worktrees.release({ authority, id, worker: first.pid })).toMatchObject({ outcome: "removed" });
  });

  test("keeps a write that lands just after the inspection", async () => {
    const { create, open, authority } = world.begin();
    const { id, dir } = await create();
    let calls = 0;
    const pool = async () => {
      if (++calls === 2) await writeFile(join(dir, "f"), "ONE\n", { flag: "r+" });
      return world.pool;
    };
    expect(await open({ pool }).release({ authority, id })).toMatchObject({ outcome: "retained" });
    expect(await readFile(join(dir, "f"), "utf8")).toBe("ONE\n");
  });

  test("deletes nothing through a mount, and tries again when it has gone", async () => {
    const { create, release, worktrees } = world.begin();
    const [worktree, other] = [await create(), await tempDir()];
    await sh(worktree.dir, 'echo x > "$OTHER/data"; mkdir node_modules; mount --bind "$OTHER" node_modules', {
      OTHER: other,
    });
    expect(await release(worktree)).toMatchObject({ outcome: "retained" });
    await exec("/", "umount", [join(worktree.dir, "node_modules")]);
    expect((await worktrees.reconcile()).removed).toEqual([worktree.id]);
    expect(await readdir(other)).toEqual(["data"]);
  });

  test("drops no worktree while the pool is unmounted", async () => {
    const { create, worktrees, clock, reference } = world.begin();
    const [work, twin] = [await create(), await create()];
    await sh(work.dir, "echo x > f");
    await reference.reconcile();
    clock.ms += 4 * DAY_MS;
    await unmountPool({ path: world.pool.path });
    try {
      expect(await worktrees.reconcile()).toMatchObject({ removed: [], retained: { length: 2 } });
      expect(await worktrees.findings.scan({ authority: "operator" })).toMatchObject({ length: 2 });
    } finally {
      await mountPool({ path: world.pool.path });
    }
    expect(await worktrees.reconcile()).toMatchObject({ removed: [twin.id], retained: [{ reason: "unsaved" }] });
  });

  test.each([
    ["create", "snapshot"],
    ["release", "delete"],
  ])("finishes a %s that was killed after the pool's %s", async (verb, step) => {
    const { create, worktrees, reference, authority } = world.begin();
    const [victim, bystander] = [await create(), await create()];
    const pins = async () => (await reference.usage()).sources.flatMap(({ pins }) => pins);
    const before = await pins();
    const input = { ...world.volume, verb, step, request: { authority, url: victim.url, id: victim.id } };
    const script = `
      const [packages, { path, stateDir, verb, step, request }] = JSON.parse(process.argv[1]);
      const load = (name) => import(packages + "/" + name + "/dist/index.js");
      const real = await (await load("btrfs-pool")).openPool({ path, stateDir });
      const dying = (...args) => real[step](...args).then(() => process.kill(process.pid, "SIGKILL"));
      const allowOrigins = [new URL(request.url).origin];
      const reference = (await load("reference-source")).createReferenceSource({ stateDir, pool: async () => real, allowOrigins });
      const pool = async () => ({ ...real, [step]: dying });
      await (await load("managed-worktree")).createManagedWorktrees({ stateDir, pool, reference })[verb](request);`;
    const run = exec("/", process.execPath, ["--input-type=module", "-e", script, JSON.stringify([PACKAGES, input])]);
    await expect(run).rejects.toThrow("ended with SIGKILL");
    expect((await worktrees.reconcile()).removed).toHaveLength(1);
    const survivors = verb === "create" ? [victim.id, bystander.id] : [bystander.id];
    expect((await readdir(join(world.pool.path, "worktrees"))).sort()).toEqual(survivors.sort());
    expect(await pins()).toEqual(before.filter((id) => verb === "create" || id !== victim.id));
  });

  test("an idle pass does not open the pool", async () => {
    const { create, open } = world.begin();
    await create();
    let opened = 0;
    expect(await open({ pool: async () => opened++ }).reconcile()).toEqual({ removed: [], retained: [], damaged: [] });
    expect(opened).toBe(0);
  });

  test("a full pool refuses, and destroys neither retained work nor its source", async () => {
    const { create, release, reference, authority } = world.begin();
    const [retained, twin, ...fillers] = await Promise.all(Array.from({ length: 5 }, () => create()));
    await sh(retained.dir, "echo x > f");
    await release(retained);
    for (const { dir } of fillers) await sh(dir, "head -c 64M /dev/urandom > big || true; sync -f .");
    const { url } = await world.server.addRepository("another");
    await expect(create({ url })).rejects.toMatchObject({ code: "resource_exhausted" });
    expect(await readFile(join(retained.dir, "f"), "utf8")).toBe("x\n");
    expect(await pathExists((await reference.get({ authority, url: retained.url })).dir)).toBe(true);
    expect(await release(twin)).toMatchObject({ outcome: "removed" });
  });
});
