import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTestPool, sh, tempDir } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { describe, expect, test } from "vitest";
import { DAY_MS, startProcess, useWorld } from "./world.js";

const operator = { authority: "operator" } as const;

describe.skipIf(!(await canTestPool()))("findings", () => {
  const world = useWorld();

  async function retained(script, more = {}) {
    const given = world.begin();
    const worktree = await given.create(more);
    await sh(worktree.dir, script);
    await given.release(worktree);
    const scan = async () => (await given.open().findings.scan(operator))[0];
    const act = (use, request = operator) => given.worktrees.findings.withSubject(worktree, request, use);
    return { ...given, ...worktree, scan, act };
  }

  test("an unchanged worktree is listed without git, in a new instance too", async () => {
    const { scan, dir } = await retained("echo edit > f");
    const { PATH } = process.env;
    const withoutGit = async () => {
      process.env.PATH = "/nonexistent";
      return scan().finally(() => Object.assign(process.env, { PATH }));
    };
    expect(await withoutGit()).toMatchObject({ kind: "retained_work", atStake: "1 file", bytes: 5, paths: ["f"] });
    await sh(dir, "echo more > g");
    expect(await withoutGit()).toMatchObject({ atStake: "unknown" });
    await scan();
    expect(await withoutGit()).toMatchObject({ atStake: "2 files" });
  });

  test.each([
    ["an append that is still in memory", "echo x > f", "echo y >> f"],
    ["an overwrite of the same size and time", "echo x > f; touch -d @9 f", "printf y 1<> f; touch -d @9 f"],
    ["a commit", "echo x > f", "git commit -qam Work"],
    ["an edit in a nested subvolume", "btrfs -q subvolume create n; echo x > n/a", "echo y > n/a"],
    ["an edit where git cannot answer", "rm -rf .git", "echo y >> f"],
    [
      "a nested edit where git cannot answer",
      "rm -rf .git; btrfs -q subvolume create n; echo x > n/a",
      "echo y >> n/a",
    ],
  ])("the evidence changes with %s, and not otherwise", async (_what, first, second) => {
    const { scan, dir, clock } = await retained(first);
    const before = await scan();
    clock.ms += DAY_MS;
    expect(await scan()).toEqual(before);
    await sh(dir, second);
    expect((await scan()).evidence).not.toBe(before.evidence);
  });

  test("reconciling changes no evidence, and a worker's death changes the kind", async () => {
    const { create, worktrees, clock } = world.begin();
    const worker = await startProcess();
    const { dir } = await create({ worker: worker.pid });
    await sh(dir, "echo x > f");
    expect(await worktrees.findings.scan(operator)).toEqual([]);
    clock.ms += 3 * DAY_MS;
    expect(await worktrees.findings.scan(operator)).toMatchObject([{ kind: "stale_worktree" }]);
    await worker.kill();
    const before = await worktrees.findings.scan(operator);
    expect(before).toMatchObject([{ kind: "retained_work" }]);
    await worktrees.reconcile();
    expect(await worktrees.findings.scan(operator)).toEqual(before);
  });

  test("discard refuses what has changed, is in use or was resumed", async () => {
    const { act, dir, id, worktrees, authority } = await retained("echo x > f");
    const late = act((held) => sh(dir, "echo y >> f").then(held.discard));
    await expect(late).rejects.toMatchObject({ reason: "evidence_changed" });
    const shell = await startProcess(dir);
    await expect(act((held) => held.discard())).rejects.toMatchObject({ reason: "in_use" });
    await shell.kill();
    await worktrees.resume({ authority, id });
    await expect(act((held) => held.discard())).rejects.toThrow("in use again");
    expect(await readFile(join(dir, "f"), "utf8")).toBe("x\ny\n");
  });

  test("keep exempts it from cleanup until retry", async () => {
    const { create, worktrees, clock } = world.begin();
    const [kept, twin] = [await create(), await create()];
    clock.ms += 3 * DAY_MS;
    await worktrees.findings.withSubject(kept, operator, (held) => held.keep());
    expect(await worktrees.reconcile()).toMatchObject({ removed: [twin.id], retained: [{ reason: "kept" }] });
    await worktrees.findings.withSubject(kept, operator, (held) => held.retry());
    expect(await pathExists(kept.dir)).toBe(false);
  });

  test("a failed cleanup is a finding that retry settles", async () => {
    const { create, open, worktrees, authority } = world.begin();
    const worktree = await create();
    const pool = async () => ({ ...world.pool, delete: () => Promise.reject(new Error("I/O error")) });
    expect(await open({ pool }).release({ authority, id: worktree.id })).toMatchObject({ reason: "cleanup_failed" });
    expect(await worktrees.findings.scan({ authority })).toMatchObject([{ kind: "cleanup_failed" }]);
    await worktrees.findings.withSubject(worktree, { authority }, (held) => held.retry());
    expect(await worktrees.findings.scan(operator)).toEqual([]);
  });

  test("after a revocation only the operator sees the work, and can dispose of it", async () => {
    const { create, release, worktrees, authority, privateRepository } = world.begin();
    const { url, revoke } = await privateRepository();
    const worktree = await create({ url });
    await sh(worktree.dir, "echo x > f");
    await release(worktree);
    const { scan, withSubject } = worktrees.findings;
    expect(await scan({ authority })).toHaveLength(1);
    await revoke();
    expect(await scan({ authority })).toEqual([]);
    await expect(withSubject(worktree, { authority }, (held) => held.discard())).rejects.toMatchObject({
      reason: "not_authorized",
    });
    const to = join(await tempDir(), "out");
    await withSubject(worktree, operator, (held) => held.export(to).then(held.discard));
    expect(await sh(to, "find . -name f -exec cat {} +")).toBe("x");
    expect(await pathExists(worktree.dir)).toBe(false);
  });

  test("a revocation hands an active worktree to the operator at once, and a new grant hands it back", async () => {
    const { create, worktrees, reference, authority, privateRepository } = world.begin();
    const { url, revoke } = await privateRepository();
    const [worktree, twin] = [await create({ url }), await create()];
    await sh(worktree.dir, "echo x > f");
    const { scan, withSubject } = worktrees.findings;
    const discard = (subject) => withSubject(subject, operator, (held) => held.discard());
    const [grant] = await revoke();
    await worktrees.reconcile();
    expect(await scan(operator)).toMatchObject([{ id: worktree.id, kind: "retained_work", paths: ["f"] }]);
    expect(await scan({ authority })).toEqual([]);
    await reference.grants.add(grant);
    expect(await scan(operator)).toEqual([]);
    await expect(discard(worktree)).rejects.toMatchObject({ code: "resource_not_found" });
    await revoke();
    await discard(worktree);
    await expect(discard(twin)).rejects.toMatchObject({ code: "resource_not_found" });
    expect([await pathExists(worktree.dir), await pathExists(twin.dir)]).toEqual([false, true]);
  });

  test.each([
    ["lost", (path) => rm(path)],
    ["damaged", (path) => writeFile(path, "{")],
  ])("a worktree whose record is %s is kept, shown and exported whole", async (_how, spoil) => {
    const { id, dir, recordOf, worktrees, reference, scan, act } = await retained("echo x > f; mkfifo p; ln -s /etc l");
    await spoil(recordOf(id));
    expect((await worktrees.reconcile()).removed).toEqual([]);
    expect(await scan()).toMatchObject({ id, dir, kind: "retained_work", atStake: "unknown" });
    await expect(act((held) => held.export(join(world.pool.path, "out")))).rejects.toThrow("on the pool");
    const to = join(await tempDir(), "out");
    await act((held) => held.export(to).then(held.discard));
    expect(await sh(join(to, "worktree/tree"), "cat f; readlink l; git diff --name-only")).toBe("x\n/etc\nf");
    expect(await scan()).toBeUndefined();
    expect((await reference.usage()).sources.flatMap(({ pins }) => pins)).not.toContain(id);
  });

  test("a record from a newer release is reported, and nothing of it is touched", async () => {
    const { id, dir, recordOf, scan, act } = await retained("echo x > f");
    const text = await readFile(recordOf(id), "utf8");
    await writeFile(recordOf(id), text.replace('"formatVersion":1', '"formatVersion":2'));
    expect(await scan()).toMatchObject({ kind: "damaged_record", effects: [] });
    await expect(act((held) => held.discard())).rejects.toMatchObject({ reason: "record_newer" });
    expect(await pathExists(dir)).toBe(true);
    await writeFile(recordOf(id), text);
  });
});
