import { randomBytes } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, git, sh, tempDir } from "@treelease/fixtures";
import { pathExists } from "@treelease/system";
import { describe, expect, it } from "vitest";
import { setUp } from "../harness.js";
import { expectNothingLeft, lease, namesIn } from "./world.js";

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const REFUSAL = { code: "resource_exhausted", reason: "no_space" };

/** A checkout of 1 MiB on a disk of 1,000 MiB, of which 100 are kept free. */
async function onDisk(config = {}) {
  const disk = { totalBytes: 1000 * MIB, freeBytes: 500 * MIB, probe: async () => {} };
  const diskSpace = async () => disk.probe().then(() => disk);
  const repository = { files: { large: "x".repeat(MIB) } };
  return { disk, world: await setUp({ config, repository, provider: { diskSpace } }) };
}

describe("a full disk", () => {
  it("refuses with the figures and with what can go in this scope, and makes nothing", async () => {
    const { disk, world } = await onDisk();
    const [retained, live] = [await lease(world, "fresh", "retained"), await lease(world, "work", "live")];
    const stranger = { scopeId: "other", workId: "w", executionId: "e" };
    const foreign = await world.acquire("fresh", { owner: stranger });
    for (const owner of [retained.owner, stranger]) await world.finish(owner, "failed");
    await mkdir(join(world.stateDir, "workspaces/orphan"));
    disk.freeBytes = 100.5 * MIB;
    for (const mode of ["fresh", "work", "clone"]) {
      const error = await lease(world, mode, "refused").catch((thrown) => thrown);
      expect(error).toMatchObject({ ...REFUSAL, hint: expect.stringMatching(/sweep/) });
      expect(error.message).toMatch(/10\d(\.\d)? MiB is free, the checkout needs 1(\.\d)? MiB, and 100 MiB is kept/);
      const named = [retained.ref, "orphan", live.ref, foreign.ref].map((name) => error.message.includes(name));
      expect(named).toEqual([true, true, false, false]);
    }
    expect([await world.leases(), await namesIn(world.stateDir, "workspaces")]).toMatchObject([
      { length: 3 },
      { length: 4 },
    ]);
    expect(await git(world.checkout, "branch", "--list", "*refused*")).toBe("");

    expect((await lease(world, "work", "live")).data.reused).toBe(true);
    expect((await lease(world, "shared")).dir).toBe(world.checkout);
    disk.freeBytes = 102 * MIB;
    await lease(world, "fresh", "refused");
  });

  it("is not checked at 100 percent or when it cannot be read, and keeps no more than the reserve", async () => {
    const { disk, world } = await onDisk();
    disk.freeBytes = 0;
    await lease(world, "fresh", "off", { config: { diskFullPercent: 100 } });
    Object.assign(disk, { totalBytes: 1000 * GIB, freeBytes: 11 * GIB });
    await lease(world, "fresh", "capped");
    await expect(lease(world, "fresh", "more", { config: { diskReserveBytes: 12 * GIB } })).rejects.toMatchObject(
      REFUSAL,
    );
    disk.freeBytes = 0;
    disk.probe = () => Promise.reject(new Error("No such device."));
    await lease(world, "fresh", "unreadable");
  });

  it("counts all of the checkout's objects for a clone", async () => {
    const { disk, world } = await onDisk();
    await commitFiles(world.checkout, { history: randomBytes(4 * MIB).toString("base64") });
    await commitFiles(world.checkout, { history: null });
    disk.freeBytes = 103 * MIB;
    await expect(lease(world, "clone")).rejects.toMatchObject(REFUSAL);
    await expectNothingLeft(world);
    await lease(world, "work");
  });

  it("counts a workspace that another instance is still making", async () => {
    const { disk, world } = await onDisk();
    const gate = await tempDir();
    const hook = `#!/bin/sh\\ntouch ${gate}/waiting; until test -e ${gate}/open; do sleep 0.02; done`;
    await sh(world.checkout, `printf '${hook}' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`);
    disk.freeBytes = 101.5 * MIB;
    const first = lease(world, "fresh", "first");
    await expect.poll(() => pathExists(join(gate, "waiting")), { timeout: 60_000 }).toBe(true);
    world.restart();
    const refusal = await lease(world, "clone", "second").catch((error) => error);
    await mkdir(join(gate, "open"));
    await first;
    expect(refusal).toMatchObject({ ...REFUSAL, message: expect.stringMatching(/promised to workspaces being made/) });
    await lease(world, "clone", "second");
  });

  it("gives up spares before it refuses, and makes none that would fill it", async () => {
    const { disk, world } = await onDisk();
    await world.warm("fresh");
    const countSpares = async () => (await namesIn(world.stateDir, "scratch")).length;
    disk.probe = async () => {
      disk.freeBytes = (101.5 - (await countSpares())) * MIB;
    };
    await expect(world.warm("clone")).rejects.toMatchObject(REFUSAL);
    expect(await countSpares()).toBe(1);
    await lease(world, "clone");
    expect(await countSpares()).toBe(0);
  });
});
