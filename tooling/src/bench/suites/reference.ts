import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { openPool, type Pool } from "@treelease/btrfs-pool";
import { createGitServer, createTestPool, type GitServer, git, sh } from "@treelease/fixtures";
import { createHost, type Host } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import { randomId, removeTree } from "@treelease/system";
import { addWorktree, measurePlainGit } from "../baselines.js";
import { CLI } from "../cli-path.js";
import { measure, measureCall, type Timing } from "../measure.js";
import { alone, faster, figure, ms, peakMemory, type Row, relative } from "../report.js";
import { firstStatus, type Subject } from "../subject.js";

const authority = { tenant: "default", principal: "bench" };
const SPACE_ROUNDS = 5;

/** From a git server on loopback. Baselines: `git clone --depth 1` onto the same file system, and `git worktree add`. */
export async function* reference(subject: Subject): AsyncGenerator<Row> {
  const server = await createGitServer();
  try {
    const rounds = Math.ceil(subject.rounds / 2);
    await using volume = await createTestPool({ ceilingBytes: 40 * 2 ** 30, perRootBytes: 4 * 2 ** 30 });
    const config = {
      stateDir: volume.stateDir,
      pool: { path: volume.path },
      reference: { allowOrigins: [server.origin] },
    };
    await using host = await createHost(config);
    const pool = await openPool(volume);
    let url = await serve(server, subject);
    const get = (from = host) => from.reference.get({ authority, url });

    const clone = await measure(rounds, {
      async run() {
        const dir = join(volume.path, randomId());
        await git("/", "clone", "-q", "--depth", "1", url, dir);
        return dir;
      },
      after: (dir) => removeTree(dir, { within: volume.path }),
    });
    const empty = await settledBytes(pool);
    const first = await measure(rounds, { before: async () => (url = await serve(server, subject)), run: get });
    const treeBytes = ((await settledBytes(pool)) - empty) / rounds;
    yield relative("First acquisition of a source", first.total, clone.total);

    const requests = server.count();
    const repeated = await measureCall(200, get);
    yield alone(`A repeated request (${server.count() - requests} connections)`, repeated);

    await using eager = await createHost({ ...config, reference: { ...config.reference, refreshCooldownSeconds: 0 } });
    const refresh = await measure(subject.rounds, { before: () => subject.advance(10), run: () => get(eager) });
    const grown = await measureRefreshBytes(subject, { host: eager, pool, url });
    yield faster("Refreshing ten files, against cloning again", refresh.total, clone.total);
    yield figure(
      "Space for that refresh",
      formatBytes(grown),
      formatBytes(treeBytes),
      `${((grown / treeBytes) * 100).toFixed(2)}%`,
    );

    yield* worktrees(subject, { host, pool, url });
    yield peakMemory().with(0, "Peak memory of this process, which is also the git server") as Row;
    yield* overMcp(subject, server, { config, url, inProcess: repeated });
  } finally {
    await server.close();
  }
}

interface Cache {
  host: Host;
  pool: Pool;
  url: string;
}

/** The median. A reader stands in each replaced tree, so nothing that a refresh frees is set against what it writes. */
async function measureRefreshBytes(subject: Subject, { host, pool, url }: Cache): Promise<number> {
  const readers = [];
  const samples: number[] = [];
  try {
    const { dir } = await host.reference.get({ authority, url });
    await host.reference.reconcile();
    for (let before = await settledBytes(pool); samples.length < SPACE_ROUNDS;) {
      const reader = spawn("cat", { cwd: dir });
      readers.push(reader);
      await once(reader, "spawn");
      await subject.advance(10);
      await host.reference.get({ authority, url });
      const after = await settledBytes(pool);
      samples.push(after - before);
      before = after;
    }
  } finally {
    await Promise.all(readers.map((reader) => reader.kill() && once(reader, "exit")));
  }
  await host.reference.reconcile();
  return samples.sort((a, b) => a - b)[Math.floor(SPACE_ROUNDS / 2)] ?? Number.NaN;
}

/** What is allocated once writes have landed and the kernel has cleaned deleted trees away. */
async function settledBytes(pool: Pool): Promise<number> {
  while ((await pool.reclaim()).timedOut);
  return (await pool.status()).usedBytes;
}

async function* worktrees(subject: Subject, { host, pool, url }: Cache): AsyncGenerator<Row> {
  const plain = await measurePlainGit(subject, addWorktree);
  const before = await settledBytes(pool);
  const ours = await measure(subject.rounds, {
    run: () => host.worktrees.create({ authority, url }),
    next: ({ dir }) => firstStatus(dir),
  });
  yield faster("Creating a managed worktree", ours.first, plain.first);
  yield faster("Creating a managed worktree, through the first status", ours.total, plain.total);
  yield figure("Space for a managed worktree", formatBytes(((await settledBytes(pool)) - before) / subject.rounds));
}

/** `treelease mcp` is a host in a process of its own, so its memory is the host's alone. */
async function* overMcp(
  subject: Subject,
  server: GitServer,
  { config, url, inProcess }: { config: object; url: string; inProcess: Timing },
): AsyncGenerator<Row> {
  const file = subject.newPath();
  await writeFile(file, JSON.stringify(config));
  const client = new Client({ name: "bench", version: "1.0.0" });
  const args = [CLI, "mcp", "--config", file, "--principal", authority.principal];
  const transport = new StdioClientTransport({ command: process.execPath, args, cwd: subject.root, stderr: "ignore" });
  await client.connect(transport);
  const call = async (url: string): Promise<void> => {
    const result = await client.callTool({ name: "reference_source", arguments: { url } }, { timeout: 30 * 60_000 });
    if (result.isError) throw new Error(JSON.stringify(result.content));
  };
  try {
    const { medianMs } = await measureCall(200, () => call(url));
    const added = `adds ${ms(medianMs - inProcess.medianMs)}`;
    yield figure("A repeated request over MCP", ms(medianMs), ms(inProcess.medianMs), added);

    const uncached = await serve(server, subject);
    const fetches = server.count("fetch");
    await Promise.all(Array.from({ length: 100 }, () => call(uncached)));
    yield figure("Fetches for 100 simultaneous requests", String(server.count("fetch") - fetches));
    const peakKiB = Number(/VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${transport.pid}/status`, "utf8"))?.[1]);
    yield figure("Peak memory of the host that served them", `${Math.round((peakKiB * 1024) / 1e6)} MB`);
  } finally {
    await client.close();
  }
}

/** Serves the subject's remote under a name that nothing has cached. */
async function serve(server: GitServer, { remote }: Subject): Promise<string> {
  const { url, dir } = await server.addRepository(randomId());
  await sh(dir, 'rm -rf .git; ln -s "$REMOTE" .git', { REMOTE: remote });
  return url;
}
