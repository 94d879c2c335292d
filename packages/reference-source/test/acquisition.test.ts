import { existsSync } from "node:fs";
import { lstat, readdir, readlink, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { canTestPool, git, sh, tempDir } from "@treelease/fixtures";
import { describe, expect, it, vi } from "vitest";
import { alice, bob, MiB, read, standIn, usePool } from "./harness.js";

const UNUSABLE = { reason: "revision_unusable", permanent: true };

describe.skipIf(!(await canTestPool()))("getting source", () => {
  const setUp = usePool();

  it("publishes a read-only tree, and shares it among principals without another request", async () => {
    const { server, reference, clock } = await setUp();
    const repository = await server.addRepository("acme/app");
    const phases = new Set();
    const first = await reference.get({
      authority: alice,
      url: repository.url,
      onProgress: (at) => phases.add(at.phase),
    });
    expect({ ...first }).toEqual({
      dir: expect.any(String),
      url: `${server.origin}/acme/app`,
      commit: await repository.git("rev-parse", "HEAD"),
      visibility: "public",
      freshness: "fresh",
      refreshedAt: new Date(clock.now).toISOString(),
    });
    expect([...phases]).toEqual(["validating", "fetching", "checking-out", "publishing"]);
    expect(await readdir(first.dir)).toEqual(["README.md"]);
    await expect(writeFile(join(first.dir, "new"), "")).rejects.toMatchObject({ code: "EROFS" });

    const { connections } = server;
    vi.stubEnv("PATH", "/nonexistent");
    const second = await reference.get({ authority: bob, url: `${server.origin}/acme/app/` }).finally(vi.unstubAllEnvs);
    expect({ ...second }).toEqual({ ...first });
    expect(server.connections).toBe(connections);
  });

  it.each([0, 2])("follows branches, moved tags, force pushes and commits over protocol %i", async (protocol) => {
    const { server, reference, clock } = await setUp({ protocol });
    const repository = await server.addRepository("app", { files: { "README.md": "one", gone: "x" } });
    const one = await repository.git("rev-parse", "HEAD");
    await repository.git("tag", "-a", "-m", "Release", "v1");
    const two = await repository.commit({ "README.md": "two", gone: null, "new/file": "y" });
    const get = (rev) => reference.get({ authority: alice, url: repository.url, rev });
    expect([(await get("main")).commit, (await get("v1")).commit]).toEqual([two, one]);
    expect(await read((await get(one.toUpperCase())).dir)).toBe("one");
    await repository.git("update-ref", "refs/pull/7/head", one);
    expect((await get("pull/7/head")).commit).toBe(one);

    await repository.git("tag", "-f", "-a", "-m", "Moved", "v1");
    await repository.git("reset", "--hard", one);
    clock.pass(301);
    const [branch, tag, commit] = [await get("main"), await get("v1"), await get(one)];
    expect([branch.commit, tag.commit, commit.commit]).toEqual([one, two, one]);
    expect([branch, tag, commit].map(({ freshness }) => freshness)).toEqual(["fresh", "fresh", "fresh"]);
    expect(await readdir(branch.dir)).toEqual(["README.md", "gone"]);
    expect(await readdir(tag.dir)).toEqual(["README.md", "new"]);
    for (const rev of ["nope", "f".repeat(40)]) {
      await expect(get(rev)).rejects.toMatchObject({ code: "resource_not_found", reason: "no_such_revision" });
    }
  });

  it("reads a SHA-256 repository, and refuses a tag that is no commit", async () => {
    const { server, reference, roots } = await setUp();
    const repository = await server.addRepository("app", { initFlags: ["--object-format=sha256"] });
    await repository.git("tag", "tree", "HEAD^{tree}");
    const request = { authority: alice, url: repository.url };
    await expect(reference.get({ ...request, rev: "tree" })).rejects.toThrow(/not a commit/);
    await repository.git("tag", "-a", "-m", "Release", "v1");
    const tagId = await repository.git("rev-parse", "v1");
    await expect(reference.get({ ...request, rev: tagId })).rejects.toThrow(`the tag ${tagId}, not a commit`);
    expect(await roots("staging")).toEqual([]);
    expect((await reference.get(request)).commit).toHaveLength(64);
  });

  it("refreshes only on request, after the cooldown, at the same path", async () => {
    const { server, open, clock } = await setUp();
    const reference = open({ validationSeconds: 100, refreshCooldownSeconds: 250 });
    const repository = await server.addRepository("app", { files: { "README.md": "one" } });
    const get = () => reference.get({ authority: alice, url: repository.url });
    const first = await get();
    const two = await repository.commit({ "README.md": "two" });

    clock.pass(101);
    const listings = server.count("listing");
    expect({ ...(await get()) }).toEqual({ ...first });
    expect([server.count("listing") > listings, server.count("fetch")]).toEqual([true, 1]);
    clock.pass(150);
    expect(await read(first.dir)).toBe("one");
    expect(await get()).toMatchObject({ dir: first.dir, commit: two, refreshedAt: new Date(clock.now).toISOString() });
    expect(await read(first.dir)).toBe("two");
  });

  it("gives the previous source as stale in an outage, but never past its validation", async () => {
    const { server, open, clock } = await setUp();
    const reference = open({ refreshCooldownSeconds: 10 });
    const repository = await server.addRepository("app");
    const get = () => reference.get({ authority: alice, url: repository.url });
    const { commit, refreshedAt } = await get();
    const next = await repository.commit({ f: "x" });
    const stale = {
      commit,
      refreshedAt,
      freshness: "stale",
      refreshError: { message: expect.stringContaining("503") },
    };

    const mend = server.outage();
    clock.pass(299);
    expect(await get()).toMatchObject(stale);
    clock.pass(1);
    await expect(get()).rejects.toMatchObject({ code: "resource_unavailable", permanent: false });
    mend();
    const mendFetches = server.outage("fetch");
    expect(await get()).toMatchObject(stale);
    mendFetches();
    expect(await get()).toMatchObject({ commit: next, freshness: "fresh" });
  });

  it("gives up on a silent server, and leaves nothing", async () => {
    const { server, open, roots, pool } = await setUp();
    const { url } = await server.addRepository("app");
    server.stall("fetch");
    await expect(open({ stallSeconds: 1 }).get({ authority: alice, url })).rejects.toThrow(/silent for 1 s/);
    expect([await roots("staging"), await roots("sources"), (await pool.status()).reservations]).toEqual([[], [], []]);
  });

  it("keeps a replaced tree whole for a reader who stands in it, and no longer", async () => {
    const { server, reference, clock } = await setUp();
    const repository = await server.addRepository("app", { files: { "README.md": "one" } });
    const { dir } = await reference.get({ authority: alice, url: repository.url });
    const readAndLeave = await standIn(dir);
    for (const content of ["two", "three"]) {
      await repository.commit({ "README.md": content });
      clock.pass(301);
      await reference.get({ authority: alice, url: repository.url });
    }
    await reference.reconcile();
    expect(await readdir(dirname(dirname(dir)))).toHaveLength(2);
    expect([await readAndLeave(), await read(dir)]).toEqual(["one", "three"]);
    await reference.reconcile();
    expect(await readdir(dirname(dirname(dir)))).toEqual(["current"]);
  });

  it("lets no link lead outside, through refreshes too, and gives a snapshot the true links", async () => {
    const { server, reference, clock, pool } = await setUp();
    const repository = await server.addRepository("app", { files: { "README.md": "hello", "a/b/f": "x" } });
    await sh(
      repository.dir,
      `ln -s ../../README.md a/b/good; ln -s /etc/passwd absolute; ln -s ../git/HEAD up
       ln -s ../.. a/b/top; ln -s a/b/top/.. chain; ln -s /etc "$(printf 'caf\\351')"`,
    );
    await repository.commit({});
    const request = { authority: alice, url: repository.url };
    const { dir } = await reference.get(request);
    expect(await sh(dir, "find . -type l | sort")).toBe("./a/b/good\n./a/b/top");
    expect([await read(dir, "a/b/good"), await read(dir, "absolute")]).toEqual(["hello", "/etc/passwd"]);

    await sh(repository.dir, "ln -sfn README.md up; ln -sfn /etc a/b/good; rm chain; mkdir chain; echo x > chain/f");
    const commit = await repository.commit({});
    clock.pass(301);
    const snapshot = join(await pool.area("worktrees"), "links");
    const tree = await reference.withRoot(request, async (root) => {
      await pool.snapshot(root.rootPath, snapshot);
      return root.prepare(snapshot);
    });
    expect(await sh(dir, "find . -type l | sort")).toBe("./a/b/top\n./up");
    expect(await readlink(join(tree, "absolute"))).toBe("/etc/passwd");
    expect([await git(tree, "status", "--porcelain"), await git(tree, "rev-parse", "HEAD")]).toEqual(["", commit]);
    await git(tree, "fsck", "--full");
    await pool.delete(snapshot);
  });

  it("gives a snapshot a valid index, from a branch that stands at the commit, without a fetch", async () => {
    const { server, reference, pool } = await setUp();
    const repository = await server.addRepository("app");
    const { commit } = await reference.get({ authority: alice, url: repository.url });
    const snapshot = join(await pool.area("worktrees"), "index");
    const tree = await reference.withRoot({ authority: bob, url: repository.url, rev: commit }, async (root) => {
      await pool.snapshot(root.rootPath, snapshot);
      return root.prepare(snapshot);
    });
    // Unlike status, this compares only what the index has recorded of each file.
    expect([await git(tree, "diff-files"), await git(tree, "remote"), server.count("fetch")]).toEqual(["", "", 1]);
    await writeFile(join(tree, "README.md"), "ppa\n");
    expect(await git(tree, "status", "--porcelain")).toBe(" M README.md");
    await pool.delete(snapshot);
  });

  it("runs no filter, hook or submodule fetch, whatever the host's git config says", async () => {
    const { server, open } = await setUp();
    const home = await tempDir();
    const other = await server.addRepository("other");
    const repository = await server.addRepository("app", {
      files: { "README.md": "plain", ".gitattributes": "* filter=x" },
    });
    await repository.git("submodule", "add", "-q", other.url, "sub");
    await repository.commit({});
    const ran = `touch ${home}/ran`;
    await writeFile(
      join(home, ".gitconfig"),
      `[filter "x"]\nsmudge = ${ran}\n[core]\nfsmonitor = ${ran}\n[submodule]\nrecurse = true\n`,
    );
    const before = server.count(undefined, "other");
    vi.stubEnv("HOME", home);
    const { dir } = await open({ env: { HOME: home } })
      .get({ authority: alice, url: repository.url })
      .finally(vi.unstubAllEnvs);
    expect([await read(dir), await readdir(join(dir, "sub")), existsSync(`${home}/ran`)]).toEqual(["plain", [], false]);
    expect(server.count(undefined, "other")).toBe(before);
  });

  it.each([
    ["billions of entries", "", 9, /more than 20000 files/],
    ["files that expand past the limit", "x".repeat(MiB), 3, /larger than its limit of 32 MiB/],
  ])("refuses %s before writing them, and keeps what it had", async (_what, content, depth, message) => {
    const { server, open, roots, clock } = await setUp();
    const reference = open({ maxEntries: 20_000 });
    const repository = await server.addRepository("app", { files: { f: content } });
    const good = await reference.get({ authority: alice, url: repository.url });
    await sh(
      repository.dir,
      `entry="100644 blob $(git rev-parse HEAD:f)"
       for level in $(seq ${depth}); do
         tree=$(for n in $(seq 10); do printf '%s\\t%s\\n' "$entry" $n; done | git mktree); entry="040000 tree $tree"
       done
       git update-ref HEAD $(git commit-tree -m Expand $tree)`,
    );
    await expect(reference.get({ authority: alice, url: repository.url, rev: "main" })).rejects.toMatchObject({
      code: "resource_exhausted",
      message: expect.stringMatching(message),
    });
    expect([(await roots("staging")).length, (await roots("sources")).length]).toEqual([1, 1]);
    clock.pass(301);
    expect(await reference.get({ authority: alice, url: repository.url })).toMatchObject({
      commit: good.commit,
      refreshError: { message: expect.stringMatching(message) },
    });
  });

  it.each([".git", "..", "twice"])("refuses a tree with an entry named %s", async (name) => {
    const { server, reference, roots } = await setUp();
    const repository = await server.addRepository("app");
    const entries = `040000 tree $(git rev-parse 'HEAD^{tree}')\\t${name}\\n120000 blob $(git rev-parse HEAD:README.md)\\ttwice\\n`;
    await sh(repository.dir, `git update-ref HEAD $(git commit-tree -m Odd $(printf "${entries}" | git mktree))`);
    await expect(reference.get({ authority: alice, url: repository.url })).rejects.toMatchObject(UNUSABLE);
    expect(await roots("staging")).toEqual([]);
  });

  it.each([
    ["a long name", `100644,$(git rev-parse HEAD:README.md),${"n".repeat(300)}`],
    ["a long path", `100644,$(git rev-parse HEAD:README.md),${`${"d".repeat(200)}/`.repeat(25)}f`],
    ["an empty link", "120000,$(git hash-object -w /dev/null),link"],
  ])("refuses for good a revision with %s", async (_, entry) => {
    const { server, reference } = await setUp();
    const { url, dir } = await server.addRepository("app");
    await sh(
      dir,
      `git update-index --add --cacheinfo ${entry}; git update-ref HEAD $(git commit-tree -m Odd $(git write-tree))`,
    );
    await expect(reference.get({ authority: alice, url })).rejects.toMatchObject(UNUSABLE);
  });

  it("converts files as their revision's attributes say, whatever revision came before", async () => {
    const { server, reference, clock } = await setUp();
    const files = { "a.bat": "a\n", "d/b": "$Id$\n", "d/c": "c\n", plain: "p\n" };
    const repository = await server.addRepository("app", { files });
    await sh(repository.dir, "ln -s /etc/passwd out.bat; git add .; git commit -qm Link");
    async function refreshed(attributes) {
      // Only the attributes are staged: git would convert the other files on their way in.
      await sh(repository.dir, `${attributes}; git add -A '*.gitattributes'; git commit -qm Attributes`);
      clock.pass(301);
      const { dir } = await reference.get({ authority: alice, url: repository.url });
      expect(await read(dir, "out.bat")).toBe("/etc/passwd");
      return Promise.all(Object.keys(files).map((path) => read(dir, path)));
    }
    expect(await refreshed("touch .gitattributes")).toEqual(Object.values(files));
    const converted = await refreshed(
      "echo '* eol=crlf' > .gitattributes; printf '* !eol\\nb ident\\nc working-tree-encoding=UTF-16LE' > d/.gitattributes",
    );
    expect(converted).toEqual(["a\r\n", expect.stringMatching(/^\$Id: \w+ \$\n$/), "c\0\n\0", "p\r\n"]);
    const direct = await reference.get({ authority: alice, url: repository.url, rev: "main" });
    expect(await read(direct.dir, "d/c")).toBe("c\0\n\0");
    expect(await refreshed("rm .gitattributes d/.gitattributes")).toEqual(Object.values(files));
  });

  it("rebuilds a damaged record from the published root, and refuses a newer one", async () => {
    const { server, reference, stateDir } = await setUp();
    const request = { authority: alice, url: (await server.addRepository("app")).url };
    const first = await reference.get(request);
    const record = join(stateDir, "reference/sources", `${(await reference.usage()).sources[0].id}.json`);
    await writeFile(record, "");
    expect({ ...(await reference.get(request)) }).toEqual({ ...first });
    expect(server.count("fetch")).toBe(1);

    await first.release();
    await writeFile(record, '{"formatVersion":2}');
    await expect(reference.get(request)).rejects.toMatchObject({ reason: "record_newer" });
    await reference.reconcile();
    expect((await lstat(first.dir)).isDirectory()).toBe(true);
    await rm(record);
  });
});
