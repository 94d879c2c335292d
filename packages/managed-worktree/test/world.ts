import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { openPool } from "@treelease/btrfs-pool";
import { createGitServer, createTestPool, type TestPoolOptions } from "@treelease/fixtures";
import { createReferenceSource } from "@treelease/reference-source";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { createManagedWorktrees } from "../src/index.js";

export const DAY_MS = 24 * 60 * 60 * 1000;
export const FILES = { f: "one\n", g: "two\n", "src/h": "three\n", ".gitignore": ".env\nnode_modules/\n" };

let principals = 0;

/** One pool and one forge for a test file. `begin` gives each test a principal and a clock of its own. */
export function useWorld(options: TestPoolOptions = {}) {
  const world = { volume: undefined, pool: undefined, server: undefined, repository: undefined, begin };
  beforeAll(async () => {
    world.volume = await createTestPool(options);
    world.pool = await openPool({ path: world.volume.path, stateDir: world.volume.stateDir });
    world.server = await createGitServer({ accounts: { reader: "password" } });
    world.repository = await world.server.addRepository("acme/app", { files: FILES });
  });
  afterAll(async () => {
    await world.pool?.close();
    await world.server?.close();
    await world.volume?.dispose();
  });

  function begin(settings = {}, referenceSettings = {}) {
    const { stateDir } = world.volume;
    const clock = { ms: Date.now() };
    const common = { stateDir, pool: async () => world.pool, now: () => clock.ms };
    const reference = createReferenceSource({
      ...common,
      allowOrigins: [world.server.origin],
      credentials: { forge: { username: "reader", passwordEnv: "FORGE" } },
      env: { ...process.env, FORGE: "password" },
      ...referenceSettings,
    });
    const open = (more = {}) => createManagedWorktrees({ ...common, reference, ...settings, ...more });
    const worktrees = open();
    const authority = { tenant: "t", principal: `p${++principals}` };
    const recordOf = (id) => join(stateDir, "worktrees/records", `${id}.json`);
    onTestFinished(async () => {
      for (const { id } of await worktrees.list({ authority: "operator" })) {
        await world.pool.delete(join(world.pool.path, "worktrees", id));
        await rm(recordOf(id));
      }
      await reference.close();
    });
    return {
      ...{ clock, reference, open, worktrees, authority, recordOf },
      create: (more = {}) => worktrees.create({ authority, url: world.repository.url, ...more }),
      release: ({ id }) => worktrees.release({ authority, id }),
      /** A repository that only this test's principal has a grant for. */
      async privateRepository() {
        const repository = await world.server.addRepository(authority.principal, { files: FILES, readers: ["reader"] });
        const grant = { ...authority, prefix: repository.url, credential: "forge" };
        await reference.grants.add(grant);
        return { repository, url: repository.url, revoke: () => reference.grants.revoke(grant) };
      },
    };
  }
  return world;
}

/** A process that stands in `cwd` until it is killed. */
export async function startProcess(cwd = "/") {
  const child = spawn("sleep", ["600"], { cwd, stdio: "ignore" });
  const exited = once(child, "exit");
  const kill = async () => child.kill("SIGKILL") && (await exited);
  onTestFinished(kill);
  await once(child, "spawn");
  return { pid: child.pid, kill };
}
