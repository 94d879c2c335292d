import { rm } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, holdsContent, writeFiles } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { setUp } from "../harness.js";
import { expectNothingLeft, lease, rescuesIn, start } from "./world.js";

describe("looking", () => {
  it("lists what each workspace holds, and remembers it", async () => {
    const world = await setUp();
    await lease(world, "fresh", "clean");
    await writeFiles((await lease(world, "clone", "dirty")).dir, { notes: "12345" });
    await rm(join((await lease(world, "work", "broken")).dir, ".git"));
    await lease(world, "shared", "shared");
    expect((await world.leases()).some(({ unsaved }) => unsaved)).toBe(false);
    const { leases } = await world.provider.list({ inspect: true });
    expect(leases.map(({ unsaved }) => unsaved)).toMatchObject([
      { state: "clean" },
      { state: "unsaved", detail: "1 file", bytes: 5 },
      { state: "unknown" },
      undefined,
    ]);
    world.restart();
    expect(await world.leases()).toEqual(leases);
  });

  it.each(["work", "clone"])("shows the changes in a %s workspace, with no secret in the patch", async (mode) => {
    const world = await setUp({ config: { copy: ["local.json"] } });
    await writeFiles(world.checkout, { "local.json": "secret" });
    const w = await lease(world, mode);
    await commitFiles(w.dir, { g: "committed\n" });
    await writeFiles(w.dir, { f: "edit\n", notes: "new\n", ".env": "secret\n" });
    const { commits, paths, patch } = await world.provider.changes(w.ref, { patch: true });
    expect([commits, ...paths.map(({ path, status }) => `${status} ${path}`)]).toEqual([
      1,
      "ignored .env",
      "modified f",
      "added g",
      "untracked notes",
    ]);
    expect(patch.match(/^\+\w+/gm)).toEqual(["+edit", "+committed", "+new"]);
    await expect(world.provider.changes("../x")).rejects.toMatchObject({ code: "resource_not_found" });
  });
});

describe("a person's decision", () => {
  const discard = (held) => held.discard();

  it("is refused while the owner is live, or is live again", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    await expect(world.provider.withFinished(w.ref, world, discard)).rejects.toThrow(/is live/);
    await world.finish(w.owner, "failed");
    world.setStatus(w.owner, "running");
    await expect(world.provider.withFinished(w.ref, world, discard)).rejects.toThrow(/is live/);
    expect(await world.leases()).toHaveLength(1);
  });

  it("exports what is there now, and discards it once nobody uses it", async () => {
    const world = await setUp({ config: { onUnsaved: "keep", teardown: "false" } });
    const w = await lease(world, "fresh");
    await writeFiles(w.dir, { notes: "first" });
    await world.finish(w.owner);
    const [{ unsaved }] = await world.leases();
    await writeFiles(w.dir, { notes: "second-91c2" });
    const person = await start(w.dir);
    await world.provider.withFinished(w.ref, world, async (held) => {
      expect(held.lease.unsaved.fingerprint).not.toBe(unsaved.fingerprint);
      expect(held.users).toMatchObject([{ pid: person.pid }]);
      await expect(held.discard()).rejects.toThrow(/in use/);
      await held.export(join(world.root, "out"));
    });
    expect(await holdsContent("second-91c2", join(world.root, "out"))).toBe(true);
    await person.stop();
    await world.provider.withFinished(w.ref, world, discard);
    expect(await rescuesIn(world)).toEqual([]);
    await expectNothingLeft(world);
  });

  it("spares a process that came in after the look", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    await world.finish(w.owner, "failed");
    await world.provider.withFinished(w.ref, world, async (held) => {
      await start(w.dir);
      await expect(held.discard()).rejects.toThrow(/in use/);
    });
    expect(await holdsContent("one", w.dir)).toBe(true);
  });

  it("retries a removal that was due, but cuts no retention short", async () => {
    const world = await setUp();
    const w = await lease(world, "fresh");
    const retry = () => world.provider.withFinished(w.ref, world, (held) => held.retry());
    await world.finish(w.owner, "failed");
    await expect(retry()).rejects.toThrow(/retained/);
    const person = await start(w.dir);
    await world.finish(w.owner);
    await person.stop();
    expect(await retry()).toMatchObject({ fate: "removed" });
  });
});
