import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  canTest,
  canTestPool,
  createGitServer,
  createTestPool,
  exec,
  git,
  PACKAGES,
  sh,
  tempDir,
} from "@treelease/fixtures";
import { createHost } from "@treelease/host";
import { findUsers, pathExists } from "@treelease/system";
import { describe, expect, onTestFinished, test } from "vitest";

const CLI = join(PACKAGES, "cli/bin/treelease.cjs");
const MIB = 2 ** 20;
const SYSTEM = ["/usr", "/bin", "/lib", "/lib64"].flatMap((dir) => ["--ro-bind-try", dir, dir]);
const SANDBOX = ["--unshare-all", "--die-with-parent", "--clearenv", "--dev", "/dev", ...SYSTEM];
const binds = (flag, paths) => paths.flatMap((path) => [flag, path, path]);

const canTell =
  (await canTestPool()) && (await canTest("bubblewrap", () => exec("/", "bwrap", [...SANDBOX, "/bin/true"])));

async function connect(flags) {
  const client = new Client({ name: "story", version: "1.0.0" });
  const args = [CLI, "mcp", ...flags];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: process.env, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
  return { client, call };
}

test("without a pool, the MCP server lists its tools and each names the command that makes one", async () => {
  const { client, call } = await connect(["--state-dir", join(await tempDir(), "state")]);
  const server = await createGitServer();
  onTestFinished(() => server.close());
  const { url } = await server.addRepository("library");
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["reference_source", "reference_worktree"]);
  expect((await call("reference_source", { url })).error.hint).toContain("treelease pool init");
  expect((await call("reference_worktree", { action: "create", url })).error.hint).toContain("treelease pool init");
});

describe.skipIf(!canTell)("on a real pool", () => {
  test("a killed worker's edits wait in review, are exported and discarded, and their space comes back", async () => {
    const [volume, server] = [await createTestPool(), await createGitServer()];
    onTestFinished(() => Promise.all([server.close(), volume.dispose()]));
    const repository = await server.addRepository("acme/library", { files: { "lib.js": "original\n" } });
    const { stateDir, home } = volume;
    const config = { pool: { path: volume.path }, reference: { allowOrigins: [server.origin] } };
    const flags = ["--config", join(home, "config.json"), "--state-dir", stateDir];
    const configure = (more) => writeFile(flags[1], JSON.stringify({ ...config, ...more }));
    const cli = async (...args) => JSON.parse(await exec(home, process.execPath, [CLI, ...args, ...flags, "--json"]));
    await configure({});
    const authority = { tenant: "acme", principal: "agent" };
    const { client, call } = await connect([...flags, "--tenant", "acme", "--principal", "agent"]);
    // The runtime that builds the worker's sandbox.
    const host = await createHost({ ...config, stateDir });
    onTestFinished(() => host.close());

    // It reads shared source, and cannot write it.
    const source = await call("reference_source", { url: repository.url });
    expect(source).toMatchObject({ freshness: "fresh", commit: await repository.git("rev-parse", "HEAD") });
    const view = await host.reference.view({ authority });
    const reader = [
      ...SANDBOX,
      "--ro-bind",
      view.mount.source,
      view.mount.target,
      "--chdir",
      source.dir,
      "/bin/sh",
      "-c",
    ];
    expect(await exec("/", "bwrap", [...reader, "cat lib.js"])).toBe("original");
    await expect(exec("/", "bwrap", [...reader, "echo edit > lib.js"])).rejects.toThrow("Read-only");
    await view.release();

    // It takes a worktree, commits, edits on, and is killed. A second worktree stays clean.
    const request = { action: "create", url: repository.url, commit: source.commit };
    const [{ id, dir }, twin] = [await call("reference_worktree", request), await call("reference_worktree", request)];
    const { sandbox } = await host.worktrees.resume({ authority, id });
    const work = `
      if echo >> .git/config || ls "$1"; then exit 9; fi
      echo committed > lib.js; git commit -qam Fix
      echo loose > lib.js; head -c 16M /dev/urandom > data
      echo ready; exec sleep 600`;
    const mounts = [...binds("--bind", sandbox.writable), ...binds("--ro-bind", sandbox.readOnly)];
    const worker = spawn("bwrap", [...SANDBOX, ...mounts, "--chdir", dir, "/bin/sh", "-ec", work, "sh", twin.dir]);
    onTestFinished(() => worker.kill("SIGKILL"));
    expect(String(await Promise.race([once(worker.stdout, "data"), once(worker, "exit")]))).toBe("ready\n");
    expect(await call("reference_worktree", { action: "changes", id })).toMatchObject({ count: 2, commits: 1 });
    await client.close();
    worker.kill("SIGKILL");
    await expect.poll(() => findUsers(dir), { timeout: 20_000 }).toEqual([]);
    expect(await cli("review", "list")).toEqual([]);

    // Time passes: the commands have only the real clock, so one last renewal is for a second.
    await configure({ worktrees: { inactivitySeconds: 1 } });
    const as = ["--tenant", "acme", "--principal", "agent"];
    await cli("worktree", "renew", twin.id, ...as);
    const { expiresAt } = await cli("worktree", "renew", id, ...as);
    await expect.poll(Date.now, { timeout: 20_000 }).toBeGreaterThan(Date.parse(expiresAt));
    await cli("reconcile");
    expect([await pathExists(dir), await pathExists(twin.dir)]).toEqual([true, false]);

    // Review shows the work, to its owner and the operator only.
    const [first, ...others] = await cli("review", "list", ...as);
    expect(others).toEqual([]);
    expect(first).toMatchObject({ kind: "retained_work", ref: id, atStake: "2 files, 1 commit" });
    expect(first.bytes).toBeGreaterThan(16 * MIB);
    expect(await cli("review", "list", "--tenant", "acme", "--principal", "other")).toEqual([]);

    // A second edit reopens it and voids the approval.
    await cli("review", "dismiss", first.id);
    expect(await host.review.list({ authority })).toEqual([]);
    await writeFile(join(dir, "lib.js"), "later\n", { flag: "r+" });
    const [finding] = await cli("review", "list");
    expect(finding).toMatchObject({ id: first.id, reopened: true });
    const apply = (effect, { fingerprint }) =>
      cli("review", "apply", finding.id, "--effect", effect, "--fingerprint", fingerprint);
    await expect(apply("discard", first)).rejects.toThrow();

    // It is exported and discarded.
    const data = await readFile(join(dir, "data"));
    const before = await host.pool.status();
    const { exportedTo } = await apply("export", finding);
    expect(await apply("discard", finding)).toMatchObject({ outcome: "applied", resolved: true });
    expect(before.usedBytes - (await host.pool.status()).usedBytes).toBeGreaterThan(15 * MIB);
    expect(await pathExists(dir)).toBe(false);
    expect(await host.review.list({ authority: "operator", all: true })).toEqual([]);
    const outcomes = (await host.review.history({ authority })).map(({ effect, outcome }) => `${effect} ${outcome}`);
    expect(outcomes).toEqual(["discard refused", "export applied", "discard applied"]);

    // The export holds all of it.
    expect((await readFile(join(exportedTo, "files/data"))).equals(data)).toBe(true);
    expect(await sh(exportedTo, "cat files/lib.js")).toBe("later");
    await git(home, "clone", "-q", repository.url, "restored");
    await git(join(home, "restored"), "fetch", "-q", join(exportedTo, "commits.bundle"), "HEAD");
    expect(await git(join(home, "restored"), "show", "FETCH_HEAD:lib.js")).toBe("committed");
  });
});
