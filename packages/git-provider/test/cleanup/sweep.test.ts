import { mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, isRunning, sh, writeFiles } from "@treelease/fixtures";
import { mapConcurrently, pathExists } from "@treelease/system";
import { describe, expect, it } from "vitest";
import { DAY_MS, setUp } from "../harness.js";
import { expectNothingLeft, lease, namesIn, recordOf, rescuesIn, start } from "./world.js";

const CONTENTS = {
  clean: async () => {},
  uncommitted: ({ dir }) => writeFiles(dir, { notes: "mine\n" }),
  unpushed: ({ dir }) => commitFiles(dir, { g: dir }),
  unreadable: ({ dir }) => rm(join(dir, ".git"), { recursive: true }),
  in_use: ({ dir }) => start(dir),
};

const byDir = ({ removed, kept }) =>
  Object.fromEntries([...removed, ...kept].map(({ dir, reason, why = "clean" }) => [dir, `${reason} ${why}`]));

describe("the sweep", () => {
  it.each(["work", "clone"])("removes clean %s workspaces, and says why each other one stays", async (mode) => {
    const world = await setUp({ config: { copy: [".env"] } });
    await writeFiles(world.checkout, { ".env": "A=1\n" });
    const cases = ["finished", "owner_unknown", "orphan"].flatMap((reason) =>
      Object.keys(CONTENTS).map((why) => ({ reason, why })),
    );
    const all = await mapConcurrently(cases, 3, async ({ reason, why }) => {
      const w = await lease(world, mode, `${reason}-${why}`);
      await CONTENTS[why](w);
      world.setStatus(w.owner, reason === "finished" ? "cancelled" : undefined, "cancelled");
      if (reason === "orphan") await rm(recordOf(world, w));
      return { ...w, reason, why };
    });
    const expected = (list) => Object.fromEntries(list.map(({ dir, reason, why }) => [dir, `${reason} ${why}`]));

    const early = await world.sweep({ dryRun: true });
    expect(byDir(early)).toEqual(expected(all.filter(({ reason }) => reason === "finished")));
    world.advance(DAY_MS + 1000);
    expect(byDir(await world.sweep({ dryRun: true }))).toEqual(expected(all));
    expect(await namesIn(world.stateDir, "workspaces")).toHaveLength(15);
    expect(byDir(await world.sweep())).toEqual(expected(all));
    for (const { dir, why } of all) expect(await pathExists(dir), dir).toBe(why !== "clean");
    expect(await rescuesIn(world)).toEqual([]);
    const count = async (...args) => (await git(world.checkout, ...args)).split("\n").length;
    expect([await count("worktree", "list"), await count("branch")]).toEqual(mode === "work" ? [13, 16] : [1, 1]);
    expect(await namesIn(world.stateDir, "ports")).toHaveLength(12);
  });

  it("leaves live and shared leases, and a failed run whose Work goes on", async () => {
    const world = await setUp();
    await lease(world, "fresh", "live");
    const [shared, retried] = [await lease(world, "shared", "shared"), await lease(world, "fresh", "retried")];
    world.setStatus(shared.owner, "completed", "completed");
    await world.finish(retried.owner, "failed", "running");
    world.advance(2 * DAY_MS);
    expect(await world.sweep()).toEqual({ dryRun: false, removed: [], kept: [] });
    world.setStatus(retried.owner, "failed", "failed");
    expect((await world.sweep()).removed).toMatchObject([{ ref: retried.ref, reason: "finished" }]);
  });

  it("signals nothing, not even the lease's own", async () => {
    const world = await setUp({ config: { stopStrays: "all" } });
    const w = await lease(world, "fresh");
    const own = await start(w.dir, undefined, w.env);
    await world.finish(w.owner, "failed");
    expect((await world.sweep()).kept).toMatchObject([{ why: "in_use" }]);
    expect(await isRunning(own.pid)).toBe(true);
  });

  it("counts every commit as unpushed where there is no remote", async () => {
    const world = await setUp();
    await git(world.checkout, "remote", "remove", "origin");
    await world.finish((await lease(world, "work")).owner, "failed");
    expect((await world.sweep()).kept).toMatchObject([{ why: "unpushed" }]);
  });

  it("removes an orphan whose commits were squash-merged", async () => {
    const world = await setUp();
    const w = await lease(world, "work");
    await commitFiles(w.dir, { g: "1\n" }, "Mine");
    await rm(recordOf(world, w));
    world.advance(DAY_MS + 1000);
    expect((await world.sweep()).kept).toMatchObject([{ why: "unpushed" }]);
    await world.push({ g: "1\n" });
    await git(world.checkout, "fetch", "-q");
    expect((await world.sweep()).removed).toMatchObject([{ dir: w.dir }]);
    await expectNothingLeft(world);
    expect(await namesIn(world.stateDir, "scratch")).toEqual([]);
  });

  it("removes an empty folder and a dead lock file, but no stranger's files, link or copy of a worktree", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const root = join(world.stateDir, "workspaces");
    await mkdir(join(root, "empty"));
    await writeFiles(root, { "files/notes": "", file: "", "../locks/lease-dead": "" });
    await symlink(world.checkout, join(root, "link"));
    await sh(root, `cp -a ${w.dir} copy`);
    world.advance(DAY_MS + 1000);
    const { removed, kept } = await world.sweep();
    expect(removed).toMatchObject([{ ref: "empty" }]);
    expect(kept.map(({ ref }) => ref).sort()).toEqual(["copy", "file", "files", "link"]);
    expect(await namesIn(world.stateDir, "locks")).not.toContain("lease-dead");
  });
});
