import { existsSync } from "node:fs";
import { chown, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { canTest, FOLDER_PROVIDER_PROGRAM, tempDir } from "@treelease/fixtures";
import { afterEach, describe, expect, it, vi } from "vitest";
import { configJsonSchema } from "../src/config/json-schema.js";
import { checkConfig, createHost, openHost } from "../src/index.js";
import { closing, listProvider, ownerOf, setUp, startScript, writeJson } from "./setup.js";

const gitResource = (config = {}) => ({ provider: "git", config: { checkout: ".", ...config } });
const codesOf = (diagnostics) => diagnostics.map(({ at, code }) => `${at} ${code}`).sort();
const canChown = await canTest("Root", async () => chown(await tempDir(), 4242, -1));
afterEach(() => vi.unstubAllEnvs());

async function check(content) {
  const cwd = await tempDir();
  return checkConfig({ cwd, configFile: await writeJson(join(cwd, "config.json"), content) });
}

describe("config check", () => {
  it("reports every problem at once, with its path and fix, and no value", async () => {
    const report = await check({
      state_dir: "hunter2",
      maintenance: { sweepSeconds: "hunter2" },
      reference: { credentials: { forge: { username: "u", passwordEnv: "TOKEN" } } },
      bindings: {
        default: {
          resource: {
            ...gitResource({ base_branch: "hunter2", mode: "hunter2" }),
            passEnv: ["TOKEN", "TREELEASE_X", "A=hunter2"],
          },
          executor: { pass_env: [], env: { GIT_DIR: "hunter2" }, sandbox: { net_work: true } },
        },
      },
      scopes: { "a b": { bindings: { other: { resource: { provider: "hunter2" } } } } },
    });
    expect(codesOf(report.problems)).toEqual([
      "bindings.default.executor.env.GIT_DIR env_reserved",
      "bindings.default.executor.pass_env unknown_field",
      "bindings.default.executor.sandbox.net_work unknown_field",
      "bindings.default.resource.config sandbox_workspace",
      "bindings.default.resource.config.base_branch unknown_field",
      "bindings.default.resource.config.mode invalid_value",
      "bindings.default.resource.passEnv[0] pass_env_secret",
      "bindings.default.resource.passEnv[1] pass_env_reserved",
      "bindings.default.resource.passEnv[2] pass_env_invalid",
      "maintenance.sweepSeconds invalid_value",
      'scopes["a b"].bindings.other.resource.provider unknown_provider',
      "state_dir unknown_field",
    ]);
    const hints = report.problems.map(({ hint }) => hint);
    for (const name of ["stateDir", "passEnv", "network", "baseBranch"])
      expect(hints).toContain(`Did you mean ${name}?`);
    expect(JSON.stringify(report)).not.toContain("hunter2");
  });

  it("warns once of an overridden mode, at the scope that declares it, and passes", async () => {
    const binding = (mode, asked) => ({ resource: gitResource({ mode }), executor: { mode: asked } });
    const report = await check({
      bindings: {
        default: binding("fresh", "work"),
        agrees: binding("work", "work"),
        unset: binding(undefined, "work"),
      },
      scopes: { inherits: {}, own: { bindings: { default: binding("work", "clone") } } },
    });
    expect(report.ok).toBe(true);
    expect(report.warnings.map(({ at }) => at)).toEqual([
      "bindings.default.resource.config.mode",
      "scopes.own.bindings.default.resource.config.mode",
    ]);
    expect(report.warnings[1].message).toMatch(/default of scope own .* work.* clone/);
  });

  it.each([
    ["a bare word", '{\r\n  "stateDir": hunter2\r\n}', "line 2, column 15"],
    ["a trailing comma", '{ "stateDir": "hunter2",\n}', "line 2, column 1"],
    ["a comment", "// hunter2\n{}", "comment token at line 1"],
    ["a repeated key", '{ "stateDir": "a",\n "state\\u0044ir": "hunter2" }', "twice, again at line 2"],
    ["nothing", "", "value expected"],
    ["a list", "[]", "not a JSON object"],
    ["UTF-16", Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
    ["deep nesting", "[".repeat(100_000), "64 levels"],
    ["too much", " ".repeat(5 * 2 ** 20), "larger than 4 MiB"],
    ["a prototype key", '{ "scopes": { "__proto__": {} } }', "reserved"],
  ])("names the cause for a file with %s", async (_name, text, cause) => {
    const report = await check(text);
    expect(report.problems).toMatchObject([{ message: expect.stringContaining(cause) }]);
    expect(JSON.stringify(report)).not.toContain("hunter2");
  });

  it.for([null, 7, "text", [], [null], { a: null }, { a: { resource: 7, executor: [], bindings: 7 } }])(
    "survives %j in place of any section",
    async (junk) => {
      const sections = ["bindings", "scopes", "providers", "pool", "reference", "maintenance"];
      const config = Object.fromEntries(sections.map((section) => [section, junk]));
      expect((await check(config)).ok).toBe(false);
      await expect(createHost(config)).rejects.toMatchObject({ code: "resource_invalid" });
    },
  );

  it("refuses a state directory on the pool", async () => {
    expect(codesOf((await check({ stateDir: "pool/state", pool: { path: "pool" } })).problems)).toEqual([
      "stateDir state_on_pool",
    ]);
    expect((await check({ stateDir: "pool-state", pool: { path: "pool" } })).ok).toBe(true);
  });

  it("publishes the schema that it checks against", async () => {
    const path = new URL("../config.schema.json", import.meta.url);
    const published = JSON.parse(await readFile(path, "utf8"));
    expect(published, "Run pnpm --filter @treelease/host schema").toEqual(configJsonSchema());
    expect(published.$defs.git.required).toEqual(["checkout"]);
  });
});

describe("createHost", () => {
  it("fails at once on a bad config, and makes nothing", async () => {
    const stateDir = join(await tempDir(), "state");
    const bindings = { default: { resource: gitResource({ mode: "work" }), executor: { sandbox: true } } };
    await expect(createHost({ stateDir, bindings })).rejects.toMatchObject({
      code: "resource_invalid",
      hint: expect.stringMatching(/clone/),
    });
    await expect(createHost({ stateDir, providers: { "../up": listProvider().provider } })).rejects.toThrow(
      "not a name",
    );
    expect(existsSync(stateDir)).toBe(false);
  });

  it("leaves a sandboxed binding's mode to the request when it names none", async () => {
    const broker = (await (await setUp({}, { executor: { sandbox: true } })).start()).bind(ownerOf());
    await expect(broker.acquire({ mode: "work" })).rejects.toMatchObject({ code: "resource_unsupported" });
    expect((await broker.acquire({ mode: "clone" })).sandbox).toBeDefined();
  });

  it("refuses to bind while a provider cannot be loaded", async () => {
    const { provider, options } = listProvider();
    const factory = vi.fn().mockRejectedValueOnce(new Error("no socket")).mockReturnValue(provider);
    const host = await closing(createHost({ ...options, stateDir: await tempDir(), providers: { list: factory } }));
    expect(() => host.bind(ownerOf())).toThrow(expect.objectContaining({ code: "resource_unavailable" }));
    await vi.waitFor(() => host.bind(ownerOf()).acquire());
    expect(factory).toHaveBeenLastCalledWith({
      stateDir: join(host.stateDir, "resources/list"),
      configDir: process.cwd(),
    });
  });
});

describe("openHost", () => {
  it("reads the XDG config with a BOM and CRLF, resolves paths from it, and notices an edit", async () => {
    const { root, checkout } = await setUp();
    vi.stubEnv("XDG_CONFIG_HOME", root);
    vi.stubEnv("HOME", root);
    const config = { stateDir: "../state", bindings: { default: { resource: gitResource({ checkout: "~/r" }) } } };
    const file = await writeJson(
      join(root, "treelease/config.json"),
      `\ufeff${JSON.stringify(config, null, 2).replaceAll("\n", "\r\n")}`,
    );
    const host = await closing(openHost({ cwd: "/" }));
    expect([host.stateDir, (await host.acquire()).data]).toMatchObject([
      join(root, "state"),
      { checkout, mode: "fresh" },
    ]);
    await closing(openHost());
    await writeJson(file, { ...config, extra: 1 });
    await expect(openHost()).rejects.toMatchObject({
      code: "resource_invalid",
      message: expect.stringContaining(file),
    });
    await expect(openHost({ configFile: "absent.json" })).rejects.toThrow("no such file");
  });

  it("lists outside a repository, and refuses to acquire or run there", async () => {
    const host = await closing(openHost({ cwd: await tempDir(), stateDir: await tempDir() }));
    expect(await host.list()).toEqual([]);
    await expect(host.acquire()).rejects.toMatchObject({ reason: "no_repository" });
    await expect(host.run({ command: ["true"] })).rejects.toMatchObject({ reason: "no_repository" });
  });

  it("still lists from a folder that has been removed", async () => {
    const [cwd, stateDir] = [await tempDir(), await tempDir()];
    const script = startScript(`
      process.chdir((process.env.PWD = ${JSON.stringify(cwd)}));
      (await import("node:fs")).rmdirSync(process.env.PWD);
      const host = await treelease.openHost({ stateDir: ${JSON.stringify(stateDir)} });
      console.log((await host.list()).length);`);
    expect(await script.line()).toBe("0");
  });

  it.skipIf(!canChown)("refuses another user's state directory, and writes nothing there", async () => {
    const stateDir = await tempDir();
    await chown(stateDir, 4242, -1);
    await expect(createHost({ stateDir })).rejects.toThrow("belongs to another user");
    const host = await closing(openHost({ cwd: "/", stateDir }));
    await expect(host.list()).rejects.toThrow("belongs to another user");
    await host.maintain();
    expect(await readdir(stateDir)).toEqual([]);
  });

  it("serves an installed package's provider from another process", async () => {
    const root = await tempDir();
    const manifest = { treelease: { providers: { folder: { command: "node", args: [FOLDER_PROVIDER_PROGRAM] } } } };
    await writeJson(join(root, "node_modules/@acme/folders/package.json"), manifest);
    const config = { stateDir: "state", bindings: { default: { resource: { provider: "folder" } } } };
    const configFile = await writeJson(join(root, "config.json"), {
      ...config,
      providers: { folder: { package: "@acme/folders" } },
    });
    const host = await closing(openHost({ configFile }));
    const { ref, dir } = await host.acquire();
    expect(dir).toContain(join(root, "state/resources/folder/"));
    expect(await host.finishLease(ref)).toMatchObject([{ fate: "removed" }]);
    expect(codesOf((await check({ ...config, providers: { folder: { package: "absent" } } })).problems)).toEqual([
      "providers.folder provider_unavailable",
    ]);
  });
});
