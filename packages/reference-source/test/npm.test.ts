import { join } from "node:path";
import { canTestPool, createNpmRegistry, sh, tempDir, writeFiles } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { repositoryOf } from "../src/npm/repository.js";
import { alice, bob, read, TOKEN, usePool } from "./harness.js";

const manifest = (name, version) => JSON.stringify({ name, version, author: { name: "Test" } });

describe.skipIf(!(await canTestPool()))("npm packages", () => {
  const setUpPool = usePool();
  async function setUp(registryOptions = {}) {
    const world = await setUpPool();
    const registry = await createNpmRegistry(registryOptions);
    onTestFinished(() => registry.close());
    const reference = world.open({ env: { npm_config_registry: registry.origin, FORGE_TOKEN: TOKEN } });
    const projectDir = await tempDir();
    const get = (url, more = {}) => reference.get({ authority: alice, url, projectDir, ...more });
    return { ...world, registry, get, projectDir };
  }

  it("resolves the recorded commit, and asks nobody the second time", async () => {
    const { server, registry, get } = await setUp();
    const repository = await server.addRepository("lib", { files: { "package.json": manifest("lib", "1.0.0") } });
    const gitHead = await repository.git("rev-parse", "HEAD");
    await repository.commit({ "package.json": manifest("lib", "2.0.0") });
    registry.publish({ name: "lib", version: "1.0.0", gitHead, repository: { url: `git+${repository.url}` } });
    const source = await get("npm:lib@1.0.0");
    expect(source).toMatchObject({ commit: gitHead, package: { version: "1.0.0", repositoryDir: source.dir } });
    const before = [server.connections, registry.connections];
    expect({ ...(await get("npm:lib@1.0.0")) }).toEqual({ ...source });
    expect([server.connections, registry.connections]).toEqual(before);
    expect((await get("npm:lib@latest")).commit).toBe(gitHead);
  });

  it.each([
    ["@acme/ui@1.2.0", "packages/ui", "anyone"],
    ["ui-v1.2.0", undefined, "anyone"],
    ["@acme/ui@1.2.0", undefined, ["robot"]],
  ])(
    "finds the monorepo tag %s and the package's folder (declared: %s, readers: %s)",
    async (tag, directory, readers) => {
      const { server, registry, get, grant } = await setUp({ servesVersions: false });
      const files = {
        "package.json": manifest("root", "1.2.0"),
        "packages/ui/package.json": manifest("@acme/ui", "1.1.0"),
      };
      const repository = await server.addRepository("mono", { files, readers });
      await repository.git("tag", "v1.2.0");
      const commit = await repository.commit({ "packages/ui/package.json": manifest("@acme/ui", "1.2.0") });
      await repository.git("tag", "-a", "-m", "Release", tag);
      await repository.commit({ later: "x" });
      await grant();
      registry.publish({
        name: "@acme/ui",
        version: "1.2.0",
        gitHead: "a".repeat(40),
        repository: { url: repository.url, directory },
      });
      const source = await get("npm:@acme/ui@1.2.0");
      expect([source.commit, source.dir]).toEqual([commit, join(source.package.repositoryDir, "packages/ui")]);
      expect(JSON.parse(await read(source.dir, "package.json")).version).toBe("1.2.0");
      const bobs = await get("npm:@acme/ui@1.2.0", { authority: bob }).catch((error) => error);
      expect(bobs).toMatchObject(readers === "anyone" ? { commit } : { reason: "not_authorized" });
    },
  );

  it("fails, saying why, rather than give the default branch or another version", async () => {
    const { server, registry, get } = await setUp();
    const repository = await server.addRepository("lib", { files: { "package.json": manifest("lib", "1.0.0") } });
    await repository.git("branch", "v1.0.0");
    await repository.git("tag", "v2.0.0");
    for (const version of ["1.0.0", "2.0.0"]) registry.publish({ name: "lib", version, repository: repository.url });
    registry.publish({ name: "lib", version: "3.0.0" });
    await expect(get("npm:lib@1.0.0")).rejects.toThrow(/has no tag for it/);
    await expect(get("npm:lib@2.0.0")).rejects.toThrow(/holds version 1.0.0/);
    await expect(get("npm:lib@3.0.0")).rejects.toThrow(/names no repository/);
    await expect(get("npm:lib@4.0.0")).rejects.toThrow(/registry has no lib@4.0.0/);
    await expect(get("npm:lib@^1.0.0")).rejects.toThrow(/neither one exact version/);
    await expect(get("npm:../lib@1.0.0")).rejects.toThrow(/not an npm package's name/);
  });

  it("uses the installed version, and guards a registry that the project names", async () => {
    const { server, registry, get, projectDir } = await setUp();
    const repository = await server.addRepository("lib", { files: { "package.json": manifest("lib", "0.0.0-dev") } });
    await repository.git("tag", "v1.0.0");
    for (const version of ["1.0.0", "2.0.0"]) registry.publish({ name: "lib", version, repository: repository.url });
    await expect(get("npm:lib")).rejects.toThrow(/not installed/);
    await writeFiles(projectDir, {
      "node_modules/lib/package.json": `\uFEFF${manifest("lib", "1.0.0")}\r\n`,
      "local/package.json": manifest("local", "1.0.0"),
      ".npmrc": `\uFEFF@acme:registry = ${registry.origin}/acme\r\n`,
    });
    await sh(projectDir, "ln -s ../local node_modules/local");
    expect((await get("npm:lib", { projectDir: join(projectDir, "src/deep") })).package.version).toBe("1.0.0");
    await expect(get("npm:local")).rejects.toThrow(/link to local source/);
    await expect(get("npm:@acme/ui@1.0.0")).rejects.toMatchObject({ reason: "destination_refused" });
  });
});

describe("a release's repository field", () => {
  const parse = (repository) => repositoryOf({ name: "a", version: "1.0.0", repository }, new Set());

  it.each([
    ["acme/app", undefined],
    ["github:acme/app#main", undefined],
    [{ url: "git+https://me@github.com/acme/app.git", directory: "./packages/a/" }, "packages/a"],
    [{ url: "http://github.com/acme/app", directory: "." }, undefined],
    ["https://github.com/acme/app/tree/main/packages/a", "packages/a"],
  ])("reads %j", (field, directory) => {
    expect(parse(field)).toMatchObject({ repository: { url: "https://github.com/acme/app" }, directory });
  });

  it("refuses a folder outside the repository", () => {
    expect(() => parse({ url: "acme/app", directory: "a/../../git" })).toThrow(/outside its repository/);
  });
});
