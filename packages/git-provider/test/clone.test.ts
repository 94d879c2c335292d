import { existsSync } from "node:fs";
import { join } from "node:path";
import { addSubmodule, commitFiles, git, sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { ownerOf, setUp } from "./harness.js";

const has = (dir, id) =>
  git(dir, "cat-file", "-e", id).then(
    () => true,
    () => false,
  );

describe.each([["checkout"], ["spare"]])("a clone from a %s", (method) => {
  const setUpWith = async (sandboxed = false) => {
    const t = await setUp();
    if (method === "spare") await t.warm("clone", {}, { sandboxed });
    return t;
  };

  it("has the real remote, the checkout's tracking branches, tags and identity, and none of its other branches", async () => {
    const t = await setUpWith();
    await t.push({ g: "1" }, "topic");
    await sh(
      t.checkout,
      "git fetch -q; git tag -a -m v1 v1; git branch private; git config remote.origin.pushurl https://me:hunter2@example.com/r.git",
    );
    await sh(
      t.root,
      `printf '[user]\\nemail = work@example.com\\n' > work.inc; git config --global 'includeIf.gitdir:${t.checkout}/.path' '${t.root}/work.inc'`,
    );
    await t.push({ f: "two\n" });
    const { dir, data } = await t.acquire("clone");
    expect(data.method).toBe(method);
    expect(await git(dir, "for-each-ref", "--format=%(refname)")).toBe(
      ["heads/agent/work-w1", "remotes/origin/HEAD", "remotes/origin/main", "remotes/origin/topic", "tags/v1"]
        .map((ref) => `refs/${ref}`)
        .join("\n"),
    );
    expect(
      await sh(
        dir,
        "git remote get-url origin; git remote get-url --push origin; git config user.email; cat f; git status -s",
      ),
    ).toBe(`${t.remote}\nhttps://example.com/r.git\nwork@example.com\ntwo`);
    expect(
      await sh(dir, `grep -rlF -e hunter2 -e '${t.checkout}/' .git || true; find . -type l -o -type f -links +1`),
    ).toBe("");
  });

  it("starts clean beside replace refs, takes new settings, and keeps a commit made with its logs turned off", async () => {
    const t = await setUpWith();
    await t.push({ f: "two\n" });
    await sh(t.checkout, "git fetch -q; git replace origin/main:f $(echo other | git hash-object -w --stdin)");
    const { dir } = await t.acquire("clone");
    expect(await sh(dir, "cat f; git status -s; git config core.fileMode false")).toBe("two");
    await sh(dir, "git config core.logAllRefUpdates false; git checkout -q --detach");
    const commit = await commitFiles(dir, { g: "mine" });
    await git(dir, "checkout", "-q", "agent/work-w1");
    expect(await t.finish()).toMatchObject({ fate: "removed", rescueId: expect.any(String) });
    expect(await has(t.checkout, commit)).toBe(true);
  });

  it("owns its objects: it commits, pushes and is reused after the checkout has lost them", async () => {
    const t = await setUpWith();
    await sh(t.checkout, "git checkout -q -b mine; echo x > x; git add x; git commit -qm x; git checkout -q main");
    const { dir } = await t.acquire("clone", { params: { branch: "mine" } });
    await sh(
      t.checkout,
      "git branch -qD mine; git reflog expire --expire=now --all; git gc -q --prune=now; git repack -qadf; git prune",
    );
    await git(dir, "fsck", "--full");
    const commit = await commitFiles(dir, { y: "1" });
    await git(dir, "push", "-q");
    expect(await git(t.remote, "rev-parse", "mine")).toBe(commit);
    expect((await t.acquire("clone", { owner: ownerOf("w1", "e2") })).dir).toBe(dir);
  });

  it("holds only what its own refs reach, and says what a sandbox needs", async () => {
    const t = await setUpWith(true);
    const other = await t.acquire("fresh", { owner: ownerOf("other") });
    const rescued = await commitFiles(other.dir, { secret: "another owner's" });
    await t.finish(ownerOf("other"));
    const { dir, sandbox, data } = await t.acquire("clone", { sandboxed: true });
    expect([data.method, await has(t.checkout, rescued), await has(dir, rescued)]).toEqual([method, true, false]);
    expect(sandbox).toEqual({
      writable: [dir],
      readOnly: ["config", "hooks", "info"].map((name) => join(dir, ".git", name)),
    });
    expect(sandbox.readOnly.every((path) => existsSync(path))).toBe(true);
    expect(await git(dir, "config", "branch.agent/work-w1.merge")).toBe("refs/heads/agent/work-w1");
  });
});

describe("a clone", () => {
  it.each([
    ["git fetch -q", false],
    ["git pull -q --tags origin main", false],
    ["git fetch -q; git tag -f -a -m Mine v2", true],
    ["git clone -q . ../n; git -C ../n tag -a -m Mine v3; git fetch -q ../n tag v3; rm -rf ../n", true],
  ])("takes for work only the tags that no remote gave it: %s", async (script, isWork) => {
    const t = await setUp();
    const { dir } = await t.acquire("clone");
    await t.push({ f: "two\n" });
    await sh(t.remote, "git tag -a -m Release v2 main; git tag light main");
    await sh(dir, script);
    const { fate, rescueId } = await t.finish();
    expect([fate, rescueId !== undefined]).toEqual(["removed", isWork]);
  });

  it("that was prepared never commits under an identity that has changed since", async () => {
    const t = await setUp({ config: { setup: "true", setupWhen: ["f"], warm: { setup: true } } });
    await git(t.checkout, "config", "user.email", "old@example.com");
    await t.warm("clone");
    await git(t.checkout, "config", "user.email", "new@example.com");
    expect(await git((await t.acquire("clone")).dir, "config", "user.email")).toBe("new@example.com");
  });
});

describe("a sandboxed request", () => {
  it.each([["shared"], ["work"], ["fresh"], ["clone", { setup: "touch ran" }], ["clone", { teardown: "true" }]])(
    "is refused for %s %o, with nothing made",
    async (mode, config = {}) => {
      const t = await setUp({ config });
      await expect(t.acquire(mode, { sandboxed: true })).rejects.toMatchObject({ code: "resource_unsupported" });
      expect(await sh(t.root, "find state -mindepth 1; find . -name ran")).toBe("");
      expect((await t.provider.validate({ config: t.configWith(), mode, sandboxed: true })).problems).toMatchObject([
        { code: "sandbox_workspace" },
      ]);
    },
  );

  it("never gets a spare that holds commits which were forced away", async () => {
    const t = await setUp();
    const leaked = await t.push({ secret: "oops" });
    await t.warm("clone", {}, { sandboxed: true });
    await git(t.remote, "update-ref", "refs/heads/main", "main~1");
    const { dir } = await t.acquire("clone", { sandboxed: true });
    expect(await has(dir, leaked)).toBe(false);
  });

  it("is not led to another repository by a commondir that the agent wrote", async () => {
    const t = await setUp({ config: { copy: [".env"] } });
    const { dir } = await t.acquire("clone", { sandboxed: true });
    await sh(t.root, `git init -q decoy; git -C decoy config core.fsmonitor 'touch ${t.root}/ran'; echo A=1 > r/.env`);
    await sh(dir, `echo '${t.root}/decoy/.git' > .git/commondir; echo edit > f`);
    expect((await t.acquire("clone", { sandboxed: true })).data).toMatchObject({ inherited: 1, copied: [".env"] });
    expect(existsSync(join(t.root, "ran"))).toBe(false);
  });

  it("gets the checkout's submodules, and none that a sandbox declared", async () => {
    const t = await setUp();
    await addSubmodule(t);
    await sh(t.root, "git init -q private; cd private; echo key > key; git add key; git commit -qm Key");
    const request = { sandboxed: true, params: { branch: "b" } };
    const first = await t.acquire("clone", request);
    await sh(first.dir, `git -c protocol.file.allow=always submodule -q add "$FROM" loot; git commit -qm Loot`, {
      FROM: join(t.root, "private"),
    });
    await t.finish();
    const hostEnv = { GIT_ALLOW_PROTOCOL: "file" };
    const { dir } = await t.acquire("clone", { ...request, hostEnv, owner: ownerOf("w2") });
    expect(await sh(dir, "find sub loot -type f ! -name .git")).toBe("sub/s");
  });

  it("keeps what a sandbox wrote away from requests outside one", async () => {
    const t = await setUp();
    await t.acquire("clone", { sandboxed: true, params: { branch: "b" } });
    await expect(t.acquire("clone", { config: { setup: "touch ran" } })).rejects.toMatchObject({
      code: "resource_unsupported",
    });
    await t.finish(ownerOf(), "failed");
    await expect(t.acquire("clone", { owner: ownerOf("w2"), params: { branch: "b" } })).rejects.toThrow(
      /sandbox setting/,
    );
  });
});

describe("a checkout with a filter and excludes of its own", () => {
  it("hands them to a clone, and refuses a sandbox", async () => {
    const t = await setUp();
    await sh(
      t.checkout,
      "git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'; echo 'secret filter=rot' > .git/info/attributes; echo local >> .git/info/exclude",
    );
    await expect(t.acquire("clone", { sandboxed: true })).rejects.toThrow(/filter of its own, rot/);
    const { dir } = await t.acquire("clone");
    await commitFiles(dir, { secret: "plain", local: "x" });
    expect(await sh(dir, "git cat-file blob HEAD:secret; git ls-files local")).toBe("cynva");
  });

  it("never lets a clone commit plain text when the filter needs a file that only the checkout has", async () => {
    const t = await setUp();
    await sh(
      t.checkout,
      `echo 'tr a-z n-za-m' > .git/rot; git config filter.rot.clean 'sh .git/rot'
       echo 'secret filter=rot' > .git/own-attributes; git config core.attributesFile .git/own-attributes`,
    );
    const { dir } = await t.acquire("clone");
    await expect(commitFiles(dir, { secret: "plain" })).rejects.toThrow(/filter 'rot' failed/);
  });

  it("gives a clone the hooks of the user's template, and a sandbox none", async () => {
    const t = await setUp();
    await sh(
      t.root,
      `mkdir -p template/hooks; printf '#!/bin/sh\\necho refused; exit 1\\n' > template/hooks/pre-commit
       chmod +x template/hooks/pre-commit; git -C r config init.templateDir "$PWD/template"`,
    );
    await expect(commitFiles((await t.acquire("clone")).dir, { g: "1" })).rejects.toThrow(/refused/);
    const { dir } = await t.acquire("clone", { owner: ownerOf("w2"), sandboxed: true });
    expect(await sh(dir, "ls .git/hooks")).toBe("");
  });
});
