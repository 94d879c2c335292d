import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, isRunning, sh, tempDir, writeFiles } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY_MS, setUp } from "../harness.js";
import { expectNothingLeft, lease, namesIn, read, rescuesIn, start } from "./world.js";

const onLinux = it.skipIf(process.platform !== "linux");

describe("processes", () => {
  onLinux("stops the lease's own, wherever they are, before it looks, and spares a sibling's", async () => {
    const world = await setUp();
    const [w, sibling] = [await lease(world, "fresh"), await lease(world, "fresh", "w2")];
    const writer = await start(w.dir, "trap 'echo last > log; exit' TERM; echo first > log; sleep 300 & wait", w.env);
    const [away, other] = [await start("/", undefined, w.env), await start(sibling.dir, undefined, sibling.env)];
    await expect.poll(() => pathExists(join(w.dir, "log")), { timeout: 60_000 }).toBe(true);
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    expect(await Promise.all([writer, away, other].map(({ pid }) => isRunning(pid)))).toEqual([false, false, true]);
    expect(await read((await rescuesIn(world))[0].dir, "files/log")).toBe("last\n");
  });

  it("keeps a workspace for a person's shell or open file, and signals neither", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    await world.finish(w.owner, "failed");
    world.advance(DAY_MS);
    for (const [cwd, script] of [[w.dir], ["/", 'exec tail -f "$FILE"']]) {
      const person = await start(cwd, script, { FILE: join(w.dir, "f") });
      expect(await world.reconcile()).toMatchObject([{ fate: "kept", reason: "in_use" }]);
      expect((await world.sweep()).kept).toMatchObject([
        { why: "in_use", detail: expect.stringMatching(new RegExp(`${person.pid}`)) },
      ]);
      expect(await isRunning(person.pid)).toBe(true);
      await person.stop();
    }
    expect(await world.reconcile()).toMatchObject([{ fate: "removed", reason: "expired" }]);
  });

  it("stops every user under stopStrays: all, but nobody next door", async () => {
    const world = await setUp({ config: { stopStrays: "all" } });
    const w = await lease(world, "fresh");
    const [inside, outside] = [await start(w.dir), await start(join(w.dir, ".."))];
    expect(await world.finish(w.owner)).toMatchObject({ fate: "removed" });
    expect([await isRunning(inside.pid), await isRunning(outside.pid)]).toEqual([false, true]);
  });

  it("is not held up by a process that stands too deep to name, whose own workspace stays", async () => {
    const world = await setUp();
    const [deep, other] = [await lease(world, "fresh", "deep"), await lease(world, "fresh", "other")];
    const script = `for (let depth = 0; depth < 20; depth++) { fs.mkdirSync("${"d".repeat(250)}"); process.chdir("${"d".repeat(250)}"); }
      fs.writeFileSync("notes", "mine"); console.log("up"); process.stdin.resume();`;
    const child = spawn(process.execPath, ["-e", script], { cwd: deep.dir });
    onTestFinished(() => void child.kill());
    await once(child.stdout, "data");
    expect(await world.finish(other.owner)).toMatchObject({ fate: "removed" });
    expect(await world.finish(deep.owner)).toMatchObject({ fate: "kept", reason: "in_use" });
  });

  it("never takes the index's lock from an agent that commits while it is inspected", async () => {
    const world = await setUp();
    const w = await lease(world, "work");
    let isDone = false;
    const commits = sh(w.dir, "for n in $(seq 40); do echo $n > f; git commit -qam $n; done").finally(() => {
      isDone = true;
    });
    const inspections = async () => {
      while (!isDone) await world.provider.list({ inspect: true });
    };
    await Promise.all([commits, inspections()]);
    expect(await git(w.dir, "rev-list", "--count", "HEAD")).toBe("41");
  });
});

describe("teardown", () => {
  onLinux("runs once, in the workspace, with its environment and its services still running", async () => {
    const out = await tempDir();
    const teardown = `kill -0 $(cat ${out}/pid) && echo "$PWD $TREELEASE_REF $GRANTED $OTHER" >> ${out}/log`;
    const world = await setUp({ config: { teardown } });
    const w = await lease(world, "fresh", "w1", { hostEnv: { GRANTED: "old" } });
    const service = await start(w.dir, undefined, w.env);
    await writeFiles(out, { pid: `${service.pid}` });
    world.setStatus(w.owner, "completed");
    expect(await world.reconcile({ hostEnv: { GRANTED: "new", OTHER: "x" } })).toMatchObject([{ fate: "removed" }]);
    expect([await read(out, "log"), await isRunning(service.pid)]).toEqual([`${w.dir} ${w.ref} new \n`, false]);
  });

  it("reports its failure, loses nothing, and is tried again after a restart", async () => {
    const out = await tempDir();
    const world = await setUp({ config: { teardown: `echo dump > dump.sql; test -e ${out}/mended` } });
    const w = await lease(world, "fresh");
    await commitFiles(w.dir, { g: "mine\n" });
    expect(await world.finish(w.owner)).toMatchObject({ fate: "cleanup_failed", reason: "teardown_failed" });
    await writeFiles(out, { mended: "" });
    world.restart();
    expect(await world.reconcile()).toMatchObject([{ fate: "removed" }]);
    expect(await rescuesIn(world)).toMatchObject([{ detail: "1 file, 1 commit" }]);
  });

  it("runs for the sweep, but not for a dry run or a workspace that stays", async () => {
    const out = await tempDir();
    const world = await setUp({ config: { teardown: `touch ${out}/$TREELEASE_REF`, onUnsaved: "keep" } });
    const [swept, dirty, used] = await Promise.all(["a", "b", "c"].map((name) => lease(world, "fresh", name)));
    await writeFiles(dirty.dir, { notes: "" });
    await start(used.dir);
    await world.finish(swept.owner, "failed");
    for (const { owner } of [dirty, used]) expect(await world.finish(owner)).toMatchObject({ fate: "kept" });
    await world.sweep({ dryRun: true });
    expect(await namesIn(out)).toEqual([]);
    await world.sweep();
    expect(await namesIn(out)).toEqual([swept.ref]);
  });

  it("never runs in the folder that a link in the workspace's place leads to", async () => {
    const world = await setUp({ config: { teardown: "rm f" } });
    const w = await lease(world, "fresh");
    await rm(w.dir, { recursive: true });
    await symlink(world.checkout, w.dir);
    expect(await world.finish(w.owner)).toMatchObject({ fate: "kept", reason: "unknown" });
    await world.provider.withFinished(w.ref, world, (held) => held.discard());
    expect(await read(world.checkout, "f")).toBe("one\n");
    await expectNothingLeft(world);
  });
});
