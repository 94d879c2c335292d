import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { canTestPool, createGitServer, exec, tempDir, writeFiles } from "@treelease/fixtures";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { BIN, commandIn, setUp } from "./cli.js";

it("names the command that makes a pool, when there is none", async () => {
  const { failure } = await setUp();
  expect((await failure("pool", "status")).error.hint).toContain("treelease pool init");
});

describe.skipIf(!(await canTestPool()))("with a pool", async () => {
  const root = await tempDir();
  const mount = join(root, "mount");
  const env = { XDG_STATE_HOME: join(root, "state"), XDG_CONFIG_HOME: root, FORGE_PASSWORD: "hunter2" };
  const { ok, json, failure } = commandIn(root, env);
  let server;

  beforeAll(async () => {
    server = await createGitServer({ accounts: { bot: "hunter2" } });
    const credentials = { forge: { username: "bot", passwordEnv: "FORGE_PASSWORD" } };
    const config = { pool: { path: mount }, reference: { allowOrigins: [server.origin], credentials } };
    await writeFiles(root, { "treelease/config.json": JSON.stringify(config) });
    const sizes = ["--ceiling", "1 GiB", "--per-root", "128M", "--headroom", "64M", "--owner", "0"];
    await exec(root, process.execPath, [BIN, "pool", "init", "--image", "pool.img", "--mount", "mount", ...sizes], env);
  });
  afterAll(async () => {
    await server.close();
    await exec("/", "umount", ["--lazy", mount]);
  });

  it("keeps its limits through an unmount and a mount", async () => {
    expect(await json("pool", "unmount")).toMatchObject({ changed: true });
    expect((await failure("pool", "status")).error.hint).toContain("pool mount");
    await ok("pool", "mount");
    expect(await json("pool", "status")).toMatchObject({ ceilingBytes: 2 ** 30, perRootBytes: 2 ** 27 });
    expect(await ok("pool", "status")).toMatch(/used .* of 1 GiB/);
  });

  it("serves private source to the granted principal, until the grant is revoked", async () => {
    const { url } = await server.addRepository("acme/secret", { files: { a: "secret" }, readers: ["bot"] });
    const grant = ["--prefix", `${server.origin}/acme`, "--credential", "forge", "--principal", "reviewer"];
    await ok("grant", "add", ...grant);
    expect(await ok("grant", "list")).toMatch(/default +reviewer +http.*\/acme +forge/);
    const { dir, freshness } = await json("source", "get", url, "--principal", "reviewer");
    expect([freshness, await readFile(join(dir, "a"), "utf8")]).toEqual(["fresh", "secret"]);
    expect(await ok("source", "list")).toMatch(/default\/reviewer .* reader/);
    await failure("source", "get", url);
    await ok("grant", "revoke", ...grant);
    await failure("source", "get", url, "--principal", "reviewer");
  });

  it("retains an edited worktree for review, and removes a clean one", async () => {
    const { url } = await server.addRepository("library");
    const [edited, clean] = [await json("worktree", "create", url), await json("worktree", "create", url)];
    await writeFile(join(edited.dir, "notes"), "precious");
    expect(await ok("worktree", "resume", edited.id)).toBe(`${edited.dir}\n`);
    expect(await ok("worktree", "renew", edited.id)).toContain("expires in 3d");
    expect(await json("worktree", "changes", edited.id)).toMatchObject({ count: 1 });
    await failure("worktree", "release", clean.id, "--principal", "somebody");
    expect(await ok("worktree", "release", clean.id)).toMatch(/^Removed/);
    expect(await ok("worktree", "release", edited.id)).toMatch(/^Retained/);
    expect(await ok("worktree", "list")).toMatch(new RegExp(`${edited.id} .* retained`));

    const [{ id, fingerprint }] = await json("review", "list");
    await ok("review", "apply", id, "--effect", "discard", "--fingerprint", fingerprint);
    expect([edited.dir, clean.dir].map((dir) => existsSync(dir))).toEqual([false, false]);
  });

  it("serves source to an MCP client", async () => {
    const { url } = await server.addRepository("served", { files: { a: "public" } });
    const client = new Client({ name: "test", version: "1" });
    const options = { command: process.execPath, args: [BIN, "mcp"], cwd: root, env: { ...process.env, ...env } };
    await client.connect(new StdioClientTransport(options));
    const result = await client
      .callTool({ name: "reference_source", arguments: { url } })
      .finally(() => client.close());
    expect(await readFile(join(result.structuredContent.dir, "a"), "utf8")).toBe("public");
  });
});
