import { randomInt } from "node:crypto";
import { readdir, readlink, rm, symlink } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { hasErrno, mapConcurrently, unlessMissing, withParentDir } from "@treelease/system";
import type { GitData } from "../api.js";
import type { Job } from "../job.js";
import type { Services } from "../services.js";

// Above the ports that services are known by, and below those that the kernel hands to clients.
const FIRST_PORT = 10_000;
const BLOCKS = 2270;
const BLOCK_SIZE = 10;
const BLIND_TRIES = 4;

/** Claims a block that no lease holds and nothing listens on. A claim is a link, named for its first port, to the site's id. */
export async function claimPorts({ services, config, log }: Job, siteId: string): Promise<GitData["ports"]> {
  if (!config.ports) return undefined;
  const offset = randomInt(BLOCKS);
  let taken = new Set<string>();
  for (let tries = 0; tries < BLOCKS; tries++) {
    if (tries === BLIND_TRIES) taken = new Set(await readdir(claimsDir(services)));
    const first = FIRST_PORT + ((offset + tries) % BLOCKS) * BLOCK_SIZE;
    if (taken.has(String(first))) continue;
    const claim = join(claimsDir(services), String(first));
    try {
      await withParentDir(claim, () => symlink(siteId, claim));
    } catch (error) {
      if (hasErrno(error, "EEXIST")) continue;
      throw error;
    }
    const free = await Promise.all(Array.from({ length: BLOCK_SIZE }, (_, index) => isFree(first + index)));
    if (free.every(Boolean)) return { first, count: BLOCK_SIZE };
    await rm(claim);
  }
  log(`All ${BLOCKS} blocks of ports are taken, so this lease has none.\n`);
  return undefined;
}

/** Gives a site's block back. Where a crash left it unrecorded, every claim is looked at. */
export async function releasePorts(services: Services, siteId: string, ports: GitData["ports"]): Promise<void> {
  const names = ports ? [String(ports.first)] : ((await unlessMissing(readdir(claimsDir(services)))) ?? []);
  await mapConcurrently(names, 16, async (name) => {
    const claim = join(claimsDir(services), name);
    if ((await unlessMissing(readlink(claim))) === siteId) await rm(claim, { force: true });
  });
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (error) => resolve(!hasErrno(error, "EADDRINUSE")));
    // On Linux the wildcard clashes with a listener on any address. On macOS it would raise a firewall prompt.
    const host = process.platform === "linux" ? undefined : "127.0.0.1";
    server.listen({ port, host, exclusive: true }, () => server.close(() => resolve(true)));
  });
}

function claimsDir({ stateDir }: Services): string {
  return join(stateDir, "ports");
}
