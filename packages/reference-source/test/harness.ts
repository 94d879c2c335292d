import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { openPool } from "@treelease/btrfs-pool";
import { createGitServer, createTestPool, PACKAGES, type TestPoolOptions } from "@treelease/fixtures";
import { afterAll, afterEach, beforeAll, onTestFinished, vi } from "vitest";
import { createReferenceSource, type ReferenceSourceOptions } from "../src/index.js";

export const MiB = 2 ** 20;
export const alice = { tenant: "acme", principal: "alice" };
export const bob = { tenant: "acme", principal: "bob" };
export const TOKEN = "s3cret-token-for-tests";
export const credentials = { forge: { username: "robot", passwordEnv: "FORGE_TOKEN" } };

export async function createForge(options = {}) {
  const server = await createGitServer({ accounts: { robot: TOKEN }, ...options });
  onTestFinished(() => server.close());
  return server;
}

/** One pool for a file. Each test has its own server, and so its own URLs, and starts with an empty pool. */
export function usePool(limits: TestPoolOptions = {}) {
  let volume: Awaited<ReturnType<typeof createTestPool>>;
  let pool: Awaited<ReturnType<typeof openPool>>;
  const instances: ReturnType<typeof createReferenceSource>[] = [];
  beforeAll(async () => {
    volume = await createTestPool({ ceilingBytes: 256 * MiB, perRootBytes: 32 * MiB, ...limits });
    pool = await openPool(volume);
  });
  afterEach(async () => {
    await Promise.all(instances.splice(0).map((instance) => instance.close()));
  });
  afterAll(async () => {
    await pool.close();
    await volume.dispose();
  });

  return async function setUp(serverOptions = {}) {
    const server = await createForge(serverOptions);
    const clock = { now: Date.now(), pass: (seconds: number) => (clock.now += seconds * 1000) };
    const stateDir = join(volume.home, `reference-${server.port}-${randomBytes(4).toString("hex")}`);
    const settings = { stateDir, allowOrigins: [server.origin], credentials, env: { FORGE_TOKEN: TOKEN } };
    const open = (options: Partial<ReferenceSourceOptions> = {}) => {
      const instance = createReferenceSource({ ...settings, pool: async () => pool, now: () => clock.now, ...options });
      instances.push(instance);
      return instance;
    };
    const reference = open();
    // To a new state directory, the last test's sources are orphans.
    await reference.reconcile();
    const grant = (authority = alice, prefix = server.origin) =>
      reference.grants.add({ ...authority, prefix, credential: "forge" });

    /** Runs a function's body in another process, with `reference` and `input` in scope. */
    function inProcess(body: string, input: unknown, options = {}) {
      const script = `
        const [settings, volume, input] = JSON.parse(process.argv[1]);
        const { openPool } = await import("${PACKAGES}/btrfs-pool/dist/index.js");
        const { createReferenceSource } = await import("${PACKAGES}/reference-source/dist/index.js");
        let pool;
        const reference = createReferenceSource({ ...settings, pool: () => (pool ??= openPool(volume)) });
        console.log(JSON.stringify((await (async () => { ${body} })()) ?? null));
        await reference.close();`;
      const argument = JSON.stringify([{ ...settings, env: undefined, ...options }, volume, input]);
      const child = spawn(process.execPath, ["--input-type=module", "-e", script, argument], {
        env: { PATH: process.env.PATH, FORGE_TOKEN: TOKEN },
        stdio: ["ignore", "pipe", "inherit"],
      });
      onTestFinished(() => void child.kill("SIGKILL"));
      const ended = Promise.all([text(child.stdout), once(child, "exit")]);
      return { child, ended, result: async () => JSON.parse((await ended)[0]) };
    }
    const roots = async (kind: "sources" | "staging") =>
      (await readdir(join(pool.path, "reference", kind)).catch(() => [])).filter((name) => !name.startsWith("."));
    return { server, clock, reference, open, grant, inProcess, roots, pool, volume, stateDir };
  };
}

export function read(dir: string, path = "README.md") {
  return readFile(join(dir, path), "utf8");
}

/** Commits a file that does not compress. */
export async function addNoise(repository, bytes: number, name = "noise") {
  await writeFile(join(repository.dir, name), randomBytes(bytes));
  return repository.commit({});
}

export function until(isTrue: () => unknown) {
  return vi.waitUntil(isTrue, { timeout: 60_000, interval: 10 });
}

/** A process that stands in a folder until the test ends or it is stopped. */
export async function standIn(dir: string) {
  const child = spawn("sh", ["-c", "read path; cat $path"], { cwd: dir });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child, "spawn");
  return async (path = "README.md") => {
    child.stdin.end(`${path}\n`);
    return (await Promise.all([text(child.stdout), once(child, "exit")]))[0];
  };
}

/** The ids of the sources in a new view. */
export async function viewed(reference, authority) {
  await using view = await reference.view({ authority });
  return await readdir(view.mount.source);
}
