import { readdir, readFile, rename, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTestPool, createNpmRegistry, git, sh, writeFiles } from "@treelease/fixtures";
import { pathExists, sleep } from "@treelease/system";
import { describe, expect, onTestFinished, test } from "vitest";
import { DAY_MS, useWorld } from "./world.js";

describe.skipIf(!(await canTestPool()))("a managed worktree", () => {
  const world = useWorld({ ceilingBytes: 2 ** 28, perRootBytes: 2 ** 25 });
  const roots = () => readdir(join(world.pool.path, "worktrees"));

  test("is a sound repository at the reported commit, and touches neither its source nor a sibling", async () => {
    const { create, reference, authority, clock } = world.begin();
    const [a, b] = await Promise.all([create(), create()]);
    expect(a).toMatchObject({ state: "active", limitBytes: 2 ** 25, freshness: "fresh" });
    expect(Date.parse(a.expiresAt)).toBe(clock.ms + 3 * DAY_MS);
    expect(await git(a.dir, "rev-parse", "HEAD")).toBe(await world.repository.git("rev-parse", "HEAD"));
    expect(await git(a.dir, "remote", "get-url", "origin")).toBe(a.url);
    expect(a.sandbox.readOnly).toEqual(["config", "hooks", "info"].map((name) => join(a.dir, ".git", name)));
    await sh(a.dir, "git fsck --strict; echo edit > f; git commit -qam Edit");
    const source = await reference.get({ authority, url: a.url });
    for (const dir of [b.dir, source.dir]) expect(await readFile(join(dir, "f"), "utf8")).toBe("one\n");
  });

  test("gives commands that act for its owner, whatever their name", async () => {
    const authority = { tenant: "-t", principal: "it's $HOME" };
    const { id, instructions } = await world.begin().create({ authority });
    const words = await sh("/", `printf '%s|' ${instructions.release}`);
    expect(words).toBe(`treelease|worktree|release|${id}|--tenant=-t|--principal=it's $HOME|`);
  });

  test("stays at its commit through a refresh, and can be taken at an older one", async () => {
    const { create, reference, authority, clock } = world.begin();
    const repository = await world.server.addRepository("moving", { files: { f: "old\n" } });
    const before = await create({ url: repository.url });
    const moved = await repository.commit({ f: "new\n" });
    clock.ms += 301_000;
    expect(await reference.get({ authority, url: repository.url })).toMatchObject({ commit: moved });
    const again = await create({ url: repository.url, commit: before.commit });
    for (const { dir } of [before, again]) {
      expect(await sh(dir, "cat f; git rev-parse HEAD; git status --porcelain")).toBe(`old\n${before.commit}`);
    }
  });

  test("takes the short id of a cached commit, but not of another principal's private one", async () => {
    const { create, reference, authority, privateRepository } = world.begin();
    const { url } = await privateRepository();
    const { commit } = await reference.get({ authority, url });
    const short = commit.slice(0, 12);
    expect(await create({ url, commit: short })).toMatchObject({ commit });
    const other = { ...authority, principal: "other" };
    await reference.grants.add({ ...other, prefix: url, credential: "forge" });
    await expect(create({ authority: other, url, commit: short })).rejects.toMatchObject({
      reason: "no_such_revision",
    });
  });

  test("of an npm package takes the commit that its source reported, and no other", async () => {
    const registry = await createNpmRegistry();
    onTestFinished(() => registry.close());
    const allowOrigins = [registry.origin, world.server.origin];
    const { create } = world.begin({}, { npmRegistry: registry.origin, allowOrigins });
    const manifest = { name: "part", version: "1.0.0" };
    const { url, commit } = await world.server.addRepository("monorepo");
    const gitHead = await commit({ "part/package.json": JSON.stringify(manifest) });
    registry.publish({ ...manifest, gitHead, repository: { url, directory: "part" } });
    const later = await commit({ f: "later" });
    const { dir, packageDir } = await create({ url: "npm:part@1.0.0", commit: gitHead });
    expect([packageDir, await git(dir, "rev-parse", "HEAD")]).toEqual([join(dir, "part"), gitHead]);
    await expect(create({ url: "npm:part@1.0.0", commit: later })).rejects.toThrow(`is at commit ${gitHead}`);
  });

  test("counts 5,000 acquired files as no change and three edits as three, and is nearly free", async () => {
    const { create, worktrees, authority } = world.begin({ changedPathAllowance: 3 });
    const repository = await world.server.addRepository("many");
    await sh(repository.dir, "mkdir d; cd d; seq 5000 | split -l 1 -a 4 -d; git add .; git commit -qm Many");
    const { id, dir } = await create({ url: repository.url });
    expect((await world.pool.inspect(join(dir, ".."))).ownBytes).toBeLessThan(2 ** 20);
    expect(await worktrees.changes({ authority, id })).toMatchObject({ count: 0, withinAllowance: true });

    await sh(dir, "echo a > d/x0000; git commit -qam Edit; rm d/x0001; echo c > new");
    const changes = await worktrees.changes({ authority, id, patch: true });
    expect(changes).toMatchObject({ count: 3, commits: 1, allowance: 3, withinAllowance: true });
    expect(await worktrees.changes({ authority, id, allowance: 2 })).toMatchObject({ withinAllowance: false });
    const twin = await create({ url: repository.url });
    await sh(twin.dir, 'printf %s "$PATCH" | git apply', { PATCH: changes.patch });
    expect(await sh(twin.dir, "cat d/x0000 new; test ! -e d/x0001")).toBe("a\nc");
  });

  test("has an index that spares the first git status from reading any file", async () => {
    const { create } = world.begin();
    await create();
    // Git distrusts files that are as new as the index, by whole seconds.
    await sleep(1100);
    const { dir } = await create();
    await writeFiles(dir, { ".git/info/attributes": "* filter=tell\n" });
    const filesRead = "git -c filter.tell.clean='echo %f >&2; cat' status --porcelain 2>&1";
    expect(await sh(dir, filesRead)).toBe("");
    expect(await sh(dir, `touch g; ${filesRead}`)).toMatch(/^g/);
  });

  test.each([
    ["links that lead outside", "ln -s /etc/hostname out; ln -s ../.. up; ln -s README.md in; git add ."],
    ["a submodule", "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module"],
    ["line ending rules", "printf 'a\\n' > a.bat; echo '*.bat text eol=crlf' > .gitattributes; git add ."],
    [
      "files that break those rules",
      "printf 'a\\r\\n' > a; git add a; echo '* text' > .gitattributes; git add .gitattributes",
    ],
    ["LFS attributes", "echo x > a.bin; git add .; echo '*.bin filter=lfs' > .gitattributes; git add .gitattributes"],
    ["odd names", "echo x > ./-a; echo x > \"$(printf 'b\\n\\377')\"; chmod +x ./-a; git add ."],
    ["sha256 objects", "true", ["--object-format=sha256"]],
  ])("of a repository with %s has no changes, and goes on release", async (what, script, initFlags = []) => {
    const { create, release, worktrees, authority } = world.begin();
    const repository = await world.server.addRepository(what.replaceAll(" ", "-"), { initFlags });
    await sh(repository.dir, `${script}; git commit -q --allow-empty -m More`);
    const { id } = await create({ url: repository.url });
    expect(await worktrees.changes({ authority, id })).toMatchObject({ paths: [] });
    expect(await release({ id })).toEqual({ id, outcome: "removed" });
  });

  test("stops a runaway writer at its limit, spares its neighbour, and can still be released", async () => {
    const { create, release } = world.begin();
    const [runaway, neighbour] = [await create(), await create()];
    await expect(sh(runaway.dir, "head -c 64M /dev/urandom > big")).rejects.toThrow(/quota|space/i);
    await sh(neighbour.dir, "echo fine > f; git commit -qam Fine");
    expect(await release(runaway)).toMatchObject({ outcome: "retained", reason: "unsaved" });
    await sh(runaway.dir, "rm big");
    expect(await release(runaway)).toMatchObject({ outcome: "removed" });
  });

  test("takes a committer's name as text", async () => {
    const { create } = world.begin();
    const identity = { name: 'A "B" \\ [core] # C', email: "a@example.com" };
    expect(await git((await create({ identity })).dir, "config", "--local", "user.name")).toBe(identity.name);
    await expect(create({ identity: { ...identity, name: "a\nb" } })).rejects.toThrow("identity");
  });

  test("leaves nothing behind when creation is refused, cancelled or fails half way", async () => {
    const { create, open, reference, authority } = world.begin();
    const { url } = world.repository;
    await expect(create({ commit: "0".repeat(40) })).rejects.toThrow();
    await expect(create({ worker: 2 ** 30 })).rejects.toThrow("not a running process");
    await expect(create({ authority: undefined })).rejects.toMatchObject({ code: "resource_invalid" });
    await expect(create({ signal: AbortSignal.abort() })).rejects.toMatchObject({ reason: "aborted" });
    const prepare = () => Promise.reject(new Error("half way"));
    const withRoot = (request, use) => reference.withRoot(request, (root) => use({ ...root, prepare }));
    const before = (await reference.usage()).sources.flatMap(({ pins }) => pins);
    await expect(open({ reference: { ...reference, withRoot } }).create({ authority, url })).rejects.toThrow(
      "half way",
    );
    expect(await roots()).toEqual([]);
    expect((await reference.usage()).sources.flatMap(({ pins }) => pins)).toEqual(before);
  });

  test("answers another principal, a dead id and a made-up one alike", async () => {
    const { create, release, worktrees, authority } = world.begin();
    const [mine, dead] = [await create(), await create()];
    await release(dead);
    await create();
    const requests = [
      { authority: { ...authority, principal: "other" }, id: mine.id },
      { authority: { ...authority, tenant: "other" }, id: mine.id },
      ...[dead.id, `../records/${mine.id}`, mine.id.slice(0, 10), "", undefined].map((id) => ({ authority, id })),
    ];
    for (const request of requests) {
      for (const verb of ["resume", "renew", "release", "changes"]) {
        await expect(worktrees[verb](request)).rejects.toThrow("You have no worktree");
      }
    }
    await expect(worktrees.resume({ authority: "operator", id: mine.id })).rejects.toThrow("whom it acts for");
    expect(await worktrees.list({ authority: requests[0].authority })).toEqual([]);
    expect(await worktrees.list({ authority })).toHaveLength(2);
  });

  test("is out of reach as soon as its grant is revoked, and is kept", async () => {
    const { create, worktrees, authority, privateRepository } = world.begin();
    const { url, revoke } = await privateRepository();
    const { id, dir } = await create({ url });
    expect(await sh(dir, "cat .git/config")).not.toContain("password");
    await revoke();
    for (const verb of ["resume", "renew", "release", "changes"]) {
      await expect(worktrees[verb]({ authority, id })).rejects.toMatchObject({ reason: "not_authorized" });
    }
    expect(await worktrees.list({ authority })).toEqual([]);
    expect(await worktrees.list({ authority: "operator" })).toMatchObject([{ id }]);
    expect(await pathExists(dir)).toBe(true);
  });

  test("during an outage, resumes only while the last check stands, but can be released", async () => {
    const { create, release, worktrees, authority, clock, privateRepository } = world.begin();
    const { id } = await create({ url: (await privateRepository()).url });
    const recover = world.server.outage();
    try {
      await worktrees.resume({ authority, id });
      clock.ms += 301_000;
      await expect(worktrees.resume({ authority, id })).rejects.toMatchObject({ code: "resource_unavailable" });
      expect(await release({ id })).toMatchObject({ outcome: "removed" });
    } finally {
      recover();
    }
  });

  test("never asks a sandbox to mount a link that its worker left", async () => {
    const { create, worktrees, authority } = world.begin();
    const [mine, other] = [await create(), await create()];
    await rename(join(mine.dir, ".git"), join(mine.dir, "moved"));
    await symlink(join(other.dir, ".git"), join(mine.dir, ".git"));
    expect((await worktrees.resume({ authority, id: mine.id })).sandbox).toEqual({
      writable: [mine.dir],
      readOnly: [],
    });
    await sh(mine.dir, 'cd ..; mv tree moved; ln -s "$OTHER" tree', { OTHER: other.dir });
    await expect(worktrees.resume({ authority, id: mine.id })).rejects.toThrow("missing or replaced");
  });

  test("runs nothing on the host that its config names", async () => {
    const { create, release, worktrees, authority } = world.begin();
    const worktree = await create();
    const [mark, script] = [join(world.volume.home, "ran"), join(world.volume.home, "script")];
    await writeFile(script, `#!/bin/sh\ntouch '${mark}'\ncat\n`, { mode: 0o755 });
    for (const key of ["core.fsmonitor", "filter.x.clean", "diff.external"])
      await git(worktree.dir, "config", key, script);
    await writeFiles(worktree.dir, { ".gitattributes": "* filter=x\n", f: "two\n" });
    await worktrees.changes({ authority, id: worktree.id, patch: true });
    expect(await release(worktree)).toMatchObject({ reason: "unsaved" });
    expect(await pathExists(mark)).toBe(false);
    await git(worktree.dir, "status");
    expect(await pathExists(mark)).toBe(true);
  });
});
