import { rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, holdsContent, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { setUp } from "../harness.js";
import { expectNothingLeft, lease, namesIn, read, rescuesIn, restore } from "./world.js";

async function rescued(mode, files = { ".env": "KEY=secret-91c2\n" }) {
  const world = await setUp();
  const w = await lease(world, mode);
  await git(w.dir, "checkout", "-q", "--detach");
  const commit = await commitFiles(w.dir, { g: "committed\n" });
  await writeFiles(w.dir, files);
  const { rescueId: id } = await world.finish(w.owner);
  return { world, commit, id, dir: join(world.stateDir, "rescues", id) };
}

describe("a rescue", () => {
  it("keeps files private and out of the object store, never expires, and goes whole when dropped", async () => {
    const { world, id, dir } = await rescued("fresh");
    world.advance(1e12);
    await world.reconcile();
    await world.sweep();
    expect(await rescuesIn(world)).toMatchObject([{ id, dir, detail: "1 file, 1 commit" }]);
    expect((await stat(join(dir, "files/.env"))).mode & 0o077).toBe(0);
    expect(await holdsContent("secret-91c2", world.checkout)).toBe(false);
    await world.provider.rescues.export(id, join(world.root, "out"));
    expect(await namesIn(world.root, "out")).toContain("commits.bundle");

    await world.provider.rescues.drop(id);
    expect(await git(world.checkout, "for-each-ref", "refs/treelease")).toBe("");
    expect(await namesIn(world.stateDir, "rescues")).toEqual([".reserve"]);
    for (const unknown of [id, "../leases/x", ""])
      await expect(world.provider.rescues.drop(unknown)).rejects.toMatchObject({ code: "resource_not_found" });
  });

  it.each(["fresh", "clone"])("can be dropped once it is restored, and the %s commits are still work", async (mode) => {
    const { world, id, commit } = await rescued(mode, {});
    const restored = await restore(world, id);
    await world.provider.rescues.drop(id);
    expect(await world.finish(restored.owner)).toMatchObject({ fate: "removed" });
    await git(world.checkout, "gc", "-q", "--prune=now");
    expect(await git(world.checkout, "show", `${commit}:g`)).toBe("committed");
  });

  it("is restored twice into two clones, and never into an owner's workspace", async () => {
    const { world, id } = await rescued("clone");
    const [first, second] = [await restore(world, id, "first"), await restore(world, id, "second")];
    expect(await read(second.dir, ".env")).toBe(await read(first.dir, ".env"));
    const busy = await lease(world, "clone", "busy", { config: { onUnsaved: "keep" } });
    await writeFiles(busy.dir, { ".env": "mine\n" });
    await expect(restore(world, id, "busy")).rejects.toMatchObject({ code: "resource_invalid" });
    expect(await world.finish(busy.owner)).toMatchObject({ fate: "kept" });
    expect(await read(busy.dir, ".env")).toBe("mine\n");
  });

  it("leaves no half-restored workspace when its files cannot be read", async () => {
    const { world, id, dir } = await rescued("fresh");
    await rename(join(dir, "files"), join(dir, "away"));
    await expect(restore(world, id)).rejects.toMatchObject({ code: expect.stringMatching(/^resource_/) });
    await expectNothingLeft(world);
    await rename(join(dir, "away"), join(dir, "files"));
    expect(await read((await restore(world, id)).dir, ".env")).toContain("secret");
  });

  it("is listed beside a damaged one", async () => {
    const { world, id } = await rescued("fresh");
    await writeFile(join(world.stateDir, "rescues/bad.json"), "{");
    expect(await world.provider.rescues.list()).toMatchObject({ rescues: [{ id }], damaged: [{ id: "bad" }] });
  });

  it("keeps its workspace while it cannot be written", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    await writeFiles(w.dir, { notes: "mine\n" });
    await writeFile(join(world.stateDir, "rescues"), "");
    expect(await world.finish(w.owner)).toMatchObject({
      fate: "kept",
      detail: expect.stringMatching(/could not be rescued/),
    });
    await rm(join(world.stateDir, "rescues"));
    const { rescueId } = await world.finish(w.owner);
    expect(await read((await restore(world, rescueId)).dir, "notes")).toBe("mine\n");
  });
});
