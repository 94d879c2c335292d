import { existsSync, writeFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { addSubmodule, commitFiles, createRepository, git, sh, writeFiles } from "@treelease/fixtures";
import { bindResources } from "@treelease/resource-contract";
import { identifyProcess } from "@treelease/system";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ownerOf, setUp } from "./harness.js";

const filesIn = (dir) =>
  sh(dir, "find . -name .git -prune -o -type f -print | sort | cut -c3-").then((text) => text.split("\n"));

describe("copy", () => {
  it("keeps modes, rewrites only what changed, and never overwrites an edited copy", async () => {
    const t = await setUp({ config: { copy: [".env", "./scratch/", "absent"] } });
    await sh(
      t.checkout,
      "echo A=1 > .env; chmod 600 .env; mkdir -p scratch/deep; echo 1 > scratch/deep/run; chmod 750 scratch/deep/run; echo 1 > scratch/same",
    );
    const { dir, data } = await t.acquire("work");
    expect(data.copied.sort()).toEqual([".env", "scratch/deep/run", "scratch/same"]);
    expect(await sh(dir, "stat -c %a .env scratch/deep/run")).toBe("600\n750");
    await sh(dir, "echo MINE=1 > .env");
    await sh(t.checkout, "echo A=2 > .env; echo 2 > scratch/deep/run");
    expect((await t.acquire("work")).data.copied).toEqual(["scratch/deep/run"]);
    expect(await sh(dir, "cat .env scratch/deep/run")).toBe("MINE=1\n2");
    expect(t.log()).toMatch(/Not copying absent.*Not copying \.env/s);
  });

  it("keeps what setup added to a copy, and runs setup again when it has to replace that", async () => {
    const t = await setUp({ config: { copy: [".env"], setup: "echo SETUP=1 >> .env" } });
    await sh(t.checkout, "echo A=1 > .env");
    const { dir } = await t.acquire("work");
    expect((await t.acquire("work")).data).toMatchObject({ copied: [], setup: "current" });
    expect(await sh(dir, "cat .env")).toBe("A=1\nSETUP=1");
    await sh(t.checkout, "echo A=2 > .env");
    expect((await t.acquire("work")).data).toMatchObject({ copied: [".env"], setup: "ran" });
    expect(await sh(dir, "cat .env")).toBe("A=2\nSETUP=1");
    expect((await t.finish()).rescueId).toBeUndefined();
  });

  it("never writes through a link", async () => {
    const t = await setUp({ config: { copy: [".env", "scratch/key", "scratch/sub/key"] } });
    const { dir } = await t.acquire("work");
    await writeFiles(t.checkout, { ".env": "A=1", "scratch/key": "k", "scratch/sub/key": "k" });
    await sh(dir, `mkdir '${t.root}/outside'; ln -s '${t.root}/outside/env' .env; ln -s '${t.root}/outside' scratch`);
    expect((await t.acquire("work")).data.copied).toEqual([]);
    expect(await sh(t.root, "ls -A outside")).toBe("");
    expect(t.log()).toMatch(/a symlink/);
  });

  it.each(["work", "clone"])(
    "cannot be committed by accident in a %s workspace, nor hides anything in the checkout",
    async (mode) => {
      const t = await setUp({ config: { copy: ["local [1].json", "f"] } });
      await writeFiles(t.checkout, { "local [1].json": "secret", f: "my local settings" });
      const { dir } = await t.acquire(mode);
      expect(
        await sh(
          dir,
          "cat 'local [1].json' f; echo new > new; git add -A; git commit -qam x; git show --name-only --format=",
        ),
      ).toBe("secretmy local settingsnew");
      expect(await git(t.checkout, "status", "--porcelain")).toBe(' M f\n?? "local [1].json"');
      expect((await t.finish()).rescueId).toBeUndefined();
    },
  );

  it.each(["work", "clone"])("puts in a %s workspace's submodule only what that ignores itself", async (mode) => {
    await git("/", "config", "--global", "protocol.file.allow", "always");
    const t = await setUp({ config: { copy: ["sub/key", "sub/.env", "sub/s"] } });
    await addSubmodule(t);
    await commitFiles(join(t.root, "submodule"), { ".gitignore": "key\ns\n" });
    await sh(t.checkout, "git submodule -q update --remote; git commit -qam bump; git push -q");
    await writeFiles(t.checkout, { "sub/key": "k", "sub/.env": "k", "sub/s": "k" });
    expect((await t.acquire(mode)).data.copied).toEqual(["sub/key"]);
    expect((await t.finish()).rescueId).toBeUndefined();
  });

  it("leaves out what a ! names, even from a folder, and a state directory within the checkout", async () => {
    const repo = await createRepository();
    const stateDir = join(repo.checkout, "scratch/state");
    const t = await setUp({ repo: { ...repo, stateDir }, config: { copy: ["scratch", "!scratch/prod.key"] } });
    await writeFiles(t.checkout, { "scratch/a": "1", "scratch/prod.key": "1", "scratch/state/rescued.env": "1" });
    expect((await t.acquire("fresh")).data.copied).toEqual(["scratch/a"]);
  });

  it("takes patterns, and from .worktreeinclude only what is also ignored", async () => {
    const t = await setUp({ config: { copy: ["*.pem"] }, repository: { files: { "app/main.js": "" } } });
    await writeFiles(t.checkout, {
      ".worktreeinclude": "\uFEFF.env\r\n# comment\r\nscratch/\r\n!scratch/big\r\nnotes.txt\r\nnode_modules\r\n",
      ".env": "1",
      "app/.env": "1",
      "app/tls.pem": "1",
      "scratch/a": "1",
      "notes.txt": "not ignored",
      "node_modules/x/.env": "1",
      "scratch/venv/pyvenv.cfg": "",
      "scratch/venv/bin/pip": "",
    });
    expect(await filesIn((await t.acquire("fresh")).dir)).toEqual([
      ".env",
      ".gitignore",
      "app/.env",
      "app/main.js",
      "app/tls.pem",
      "f",
      "scratch/a",
    ]);
    expect((await t.acquire("clone", { sandboxed: true })).data.copied).toEqual(["app/tls.pem"]);
  });
});

describe("setup", () => {
  it("is skipped without its watched files, runs once, and runs again when one changes", async () => {
    const t = await setUp({
      config: { setup: 'echo "run $TREELEASE_REF"; mkdir -p scratch; echo built > scratch/out', setupWhen: ["lock"] },
    });
    const { dir, data, ref } = await t.acquire("work");
    const again = async (config) => (await t.acquire("work", { config })).data.setup;
    expect(data.setup).toBe("skipped");
    await sh(dir, "echo 1 > lock; git add lock; git commit -qm lock");
    expect([await again(), await again()]).toEqual(["ran", "current"]);
    await sh(dir, "echo 2 > lock; git commit -qam lock");
    expect([await again(), await again({ setup: "true" })]).toEqual(["ran", "ran"]);
    expect(t.log()).toContain(`run ${ref}\n`);
    expect((await t.finish()).rescueId).toBeUndefined();
  });

  it("never claims the owner's files as its output", async () => {
    const t = await setUp();
    const { dir } = await t.acquire("work");
    await sh(dir, "echo mine > notes");
    await t.acquire("work", { config: { setup: "echo more >> notes" } });
    expect((await t.finish()).rescueId).toBeDefined();
  });

  it("does not claim a file that somebody saves while it runs again", async () => {
    const t = await setUp({ config: { setup: "echo 1 > out" } });
    const { dir, ref } = await t.acquire("work");
    const setup = "echo 2 > out; echo started; until test -e new; do sleep 0.02; done";
    const log = (text) =>
      text.includes("started") && ["f", "new"].map((name) => writeFileSync(join(dir, name), "mine"));
    await t.acquire("work", { config: { setup }, log });
    expect((await t.provider.changes(ref)).paths.map(({ path }) => path)).toEqual(["f", "new"]);
  });

  it("fails with the usable workspace, which is retained even after a success", async () => {
    const t = await setUp({ config: { setup: "echo https://me:hunter2@example.com >&2; exit 3" } });
    const error = await t.acquire("fresh").catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "resource_setup", message: expect.stringContaining("status 3") });
    expect(existsSync(join(error.resource.dir, "f"))).toBe(true);
    expect(t.log()).toContain("https://***@example.com");
    expect(await t.finish()).toMatchObject({ fate: "retained", reason: "setup_failed" });
  });

  it("is stopped with its whole group at its deadline", async () => {
    const t = await setUp({ config: { setup: "sleep 60 & echo $! > pid; wait", setupTimeoutSeconds: 1 } });
    const { resource, message } = await t.acquire("fresh").catch((thrown) => thrown);
    expect(message).toContain("timed out");
    expect(await identifyProcess(Number(await readFile(join(resource.dir, "pid"), "utf8")))).toBeUndefined();
  });

  it("leaves nothing when the request is aborted", async () => {
    const t = await setUp({ config: { setup: "echo started; sleep 60" } });
    const controller = new AbortController();
    const log = (text) => text.includes("started") && controller.abort();
    await expect(t.acquire("work", { signal: controller.signal, log })).rejects.toMatchObject({ reason: "aborted" });
    expect([await t.leases(), await sh(t.stateDir, "ls workspaces")]).toEqual([[], ""]);
  });

  it("sees the baseline and what was granted, and nothing else of the host's", async () => {
    vi.stubEnv("HOST_SECRET", "no");
    onTestFinished(() => vi.unstubAllEnvs());
    const t = await setUp({ config: { setup: 'echo "[$HOST_SECRET|$GRANTED|$TREELEASE_FORGED|$GIT_DIR]"' } });
    const { env } = await t.acquire("fresh", {
      hostEnv: { GRANTED: "yes", TREELEASE_FORGED: "no", GIT_DIR: "/nowhere" },
    });
    expect(t.log()).toContain("[|yes||]");
    expect(env.GRANTED).toBeUndefined();
  });
});

describe("the environment layer", () => {
  const DOTENV =
    '\uFEFFexport KEY="hunter2 \\"x"\r\nMULTI="a\nb"\r\nTREELEASE_REF=forged\r\nGIT_DIR=/nowhere\r\nGIT_CONFIG_COUNT=2\r\nGIT_CONFIG_KEY_0=commit.gpgsign\r\nGIT_CONFIG_VALUE_0=true\r\nGIT_CONFIG_KEY_1=from.dotenv\r\nGIT_CONFIG_VALUE_1=1\r\n';

  it("has the .env when asked, cannot have its signing policy undone, and is never stored", async () => {
    const t = await setUp({ config: { dotenv: true } });
    await writeFile(join(t.checkout, ".env"), DOTENV);
    const baseEnv = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "from.caller", GIT_CONFIG_VALUE_0: "2" };
    const { dir, env, ref } = await bindResources(t.provider, ownerOf(), t.configWith()).acquire({
      mode: "fresh",
      baseEnv,
    });
    expect(env).toMatchObject({
      KEY: expect.stringContaining("hunter2"),
      MULTI: "a\nb",
      TREELEASE_REF: ref,
      TREELEASE_DIR: dir,
    });
    expect(env.GIT_DIR).toBeUndefined();
    expect(
      await sh(dir, "git config commit.gpgsign; git config from.dotenv; git config from.caller", {
        ...baseEnv,
        ...env,
      }),
    ).toBe("false\n1\n2");
    expect(await sh(t.stateDir, "grep -rl hunter2 . || true")).toBe("");
    const plain = await t.acquire("fresh", { owner: ownerOf("w2"), config: { dotenv: false, sign: true } });
    expect(Object.keys(plain.env).filter((name) => !name.startsWith("TREELEASE_"))).toEqual([]);
  });

  it("refuses a .env that is not UTF-8 before anything is made", async () => {
    const t = await setUp({ config: { dotenv: true } });
    await writeFile(join(t.checkout, ".env"), Buffer.from("\uFEFFA=1", "utf16le"));
    await expect(t.acquire("fresh")).rejects.toThrow(/not UTF-8/);
    expect(await t.leases()).toEqual([]);
  });

  it("names ten ports that can be listened on", async () => {
    const { env } = await (await setUp()).acquire("shared");
    const server = createServer();
    await new Promise((resolve) => server.listen(Number(env.TREELEASE_PORT) + 9, "127.0.0.1", resolve));
    expect([env.TREELEASE_PORT_COUNT, server.listening]).toEqual(["10", true]);
    server.close();
  });
});
