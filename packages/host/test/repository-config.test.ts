import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { git } from "@treelease/fixtures";
import { beforeAll, describe, expect, it } from "vitest";
import { checkConfig, openHost, trustRepository } from "../src/index.js";
import { setUp, writeJson } from "./setup.js";

const withBinding = (binding) => ({ bindings: { default: binding } });
const withConfig = (config) => withBinding({ resource: { config } });

async function withFile(content) {
  const repo = await setUp();
  const save = (value) => writeJson(join(repo.checkout, "treelease.json"), value);
  await save(content);
  return { ...repo, save, location: { cwd: repo.checkout, stateDir: repo.stateDir } };
}

describe("a repository's treelease.json", () => {
  let shared;
  beforeAll(async () => {
    shared = await withFile({});
  });

  it("cannot be passed over by a host that was opened to acquire nothing", async () => {
    const host = await openHost({ ...shared.location, acquires: false });
    await expect(host.acquire().finally(() => host.close())).rejects.toThrow(/acquire nothing/);
  });

  it("runs commands only while it is trusted as it is", async () => {
    const { open, save, location, root } = await withFile({});
    await save(withConfig({ setup: `touch ${root}/first` }));
    await expect((await open()).acquire()).rejects.toMatchObject({
      reason: "untrusted",
      hint: expect.stringMatching(/treelease trust/),
    });
    expect(await checkConfig(location)).toMatchObject({ ok: true, warnings: [{ code: "untrusted" }] });
    expect(existsSync(join(root, "first"))).toBe(false);
    expect((await trustRepository(location)).settings).toMatchObject([
      { at: "bindings.default.resource.config.setup" },
    ]);
    const { ref } = await (await open()).acquire();
    await save(withConfig({ setup: `touch ${root}/second` }));
    const host = await open();
    await expect(host.run({ command: ["true"] })).rejects.toMatchObject({ reason: "untrusted" });
    expect(await host.finishLease(ref)).toMatchObject([{ fate: "removed" }]);
    expect([existsSync(join(root, "first")), existsSync(join(root, "second"))]).toEqual([true, false]);
  });

  it("applies harmless settings without trust", async () => {
    const { open } = await withFile(withConfig({ checkout: ".", mode: "work", branchTemplate: "bot/{work}" }));
    expect((await (await open()).acquire({ workId: "7" })).data.branch).toBe("bot/7");
  });

  it("copies without trust, but not into a sandbox", async () => {
    const { open, checkout, location } = await withFile(withConfig({ copy: [".env"] }));
    await writeJson(join(checkout, ".env"), "KEY=1");
    expect((await (await open()).acquire()).data.copied).toEqual([".env"]);
    await expect((await open()).acquire({ sandbox: true })).rejects.toMatchObject({ reason: "untrusted" });
    await trustRepository(location);
    expect((await (await open()).acquire({ sandbox: true })).data.copied).toEqual([".env"]);
  });

  it("says where a git field belongs", async () => {
    await shared.save({ copy: [".env"] });
    expect((await checkConfig(shared.location)).problems[0].hint).toContain("bindings.<name>.resource.config");
  });

  it.each([
    withConfig({ teardown: "true" }),
    withConfig({ warm: { spares: 200 } }),
    withConfig({ dotenv: true }),
    withConfig({ branchTemplate: "release" }),
    withConfig({ mode: "shared" }),
    withConfig({ onUnsaved: "discard" }),
    withConfig({ stopStrays: "all" }),
    withConfig({ disposable: ["*"] }),
    withBinding({ executor: { env: { LD_PRELOAD: "./x.so" } } }),
    withBinding({ executor: { mode: "clone", sandbox: { network: true } } }),
  ])("needs trust for %j", async (content) => {
    await shared.save(content);
    await expect((await shared.open()).acquire()).rejects.toMatchObject({ reason: "untrusted" });
  });

  it.each([
    { stateDir: "state" },
    { pool: { path: "pool" } },
    { providers: { own: { package: "." } } },
    { reference: { credentials: {} } },
    { scopes: {} },
    withConfig({ checkout: ".." }),
    withConfig({ pool: true }),
    withBinding({ resource: { provider: "other" } }),
    withBinding({ resource: { passEnv: ["KEY"] } }),
    withBinding({ executor: { passEnv: ["KEY"] } }),
  ])("can never be trusted with %j", async (content) => {
    await shared.save(content);
    expect((await checkConfig(shared.location)).problems).toMatchObject([{ code: "operator_only" }]);
    await expect(trustRepository(shared.location)).rejects.toMatchObject({ code: "resource_invalid" });
    await expect((await shared.open()).acquire()).rejects.toThrow("not for a repository to set");
  });

  it("fills in the operator's binding, and overrides none of it", async () => {
    const repositorys = {
      resource: { config: { branchTemplate: "bot/{work}", mode: "work" } },
      executor: { sandbox: false, mode: "work" },
    };
    const { open, root, checkout } = await withFile({ bindings: { default: repositorys, extra: {} } });
    const operators = {
      resource: { provider: "git", config: { checkout, mode: "clone" } },
      executor: { sandbox: true },
    };
    const host = await open({
      cwd: root,
      configFile: await writeJson(join(root, "config.json"), withBinding(operators)),
    });
    expect((await host.acquire({ workId: "7" })).data).toMatchObject({ mode: "clone", branch: "bot/7" });
    await expect(host.acquire({ mode: "work" })).rejects.toMatchObject({ code: "resource_unsupported" });
    await expect(host.acquire({ binding: "extra" })).rejects.toMatchObject({ reason: "no_binding" });
  });

  it("is read from the main checkout, never from a worktree or a clone", async () => {
    const { open, checkout, root } = await withFile(withConfig({ branchTemplate: "main-file/{work}" }));
    await git(checkout, "worktree", "add", "-q", join(root, "linked"));
    const clone = await (await open()).acquire({ mode: "clone" });
    for (const [index, cwd] of [join(root, "linked"), clone.dir].entries()) {
      await writeJson(join(cwd, "treelease.json"), withConfig({ branchTemplate: "planted/{work}" }));
      const { data } = await (await open({ cwd })).acquire({ mode: "work", workId: `${index}` });
      expect(data).toMatchObject({ checkout, branch: `main-file/${index}` });
    }
  });

  it("is not followed through a link, and is the operator's when given as the config", async () => {
    const { open, root, checkout } = await setUp();
    const config = withBinding({
      resource: { provider: "git", config: { checkout, setup: "true" }, passEnv: ["KEY"] },
    });
    await symlink(await writeJson(join(root, "elsewhere.json"), config), join(checkout, "treelease.json"));
    await expect((await open()).acquire()).rejects.toThrow("not a plain file");
    expect((await (await open({ configFile: "treelease.json" })).acquire()).data.setup).toBe("ran");
  });
});
