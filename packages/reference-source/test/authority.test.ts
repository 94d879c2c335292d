import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { canTestPool, sh, tempDir } from "@treelease/fixtures";
import { describe, expect, it, vi } from "vitest";
import { alice, bob, createForge, read, TOKEN, usePool, viewed } from "./harness.js";

const refused = { code: "resource_not_found", reason: "not_authorized" };

describe.skipIf(!(await canTestPool()))("authority", () => {
  const setUp = usePool();

  it("uses a credential only under a grant for that tenant, principal and prefix", async () => {
    const { server, reference, grant } = await setUp();
    const { url } = await server.addRepository("acme/app", { readers: ["robot"] });
    const sibling = await server.addRepository("acme-corp/app", { readers: ["robot"] });
    const before = await reference.get({ authority: bob, url }).catch((error) => error);
    expect(before).toMatchObject(refused);
    expect(server.requests.filter(({ authorization }) => authorization)).toEqual([]);

    await grant(alice, `${server.origin}/acme`);
    expect(await reference.get({ authority: alice, url })).toMatchObject({ visibility: "private" });
    await expect(reference.get({ authority: alice, url: sibling.url })).rejects.toMatchObject(refused);
    await expect(reference.get({ authority: { ...alice, tenant: "other" }, url })).rejects.toMatchObject(refused);
    // What Alice has cached changes nothing in what Bob is told.
    expect((await reference.get({ authority: bob, url }).catch((error) => error)).toJSON()).toEqual(before.toJSON());
  });

  it("gives each principal a private copy, and shares a public repository even under a grant", async () => {
    const { server, reference, grant } = await setUp();
    const [secret, open] = [
      await server.addRepository("secret", { readers: ["robot"] }),
      await server.addRepository("open"),
    ];
    await Promise.all([grant(alice), grant(bob)]);
    const dirs = async ({ url }) =>
      new Set([
        (await reference.get({ authority: alice, url })).dir,
        (await reference.get({ authority: bob, url })).dir,
      ]);
    expect([(await dirs(secret)).size, (await dirs(open)).size]).toEqual([2, 1]);
    expect(server.requests.filter((request) => request.repository === "open" && request.authorization)).toEqual([]);
  });

  it("sees a revocation by another process at once, also in an outage", async () => {
    const { server, reference, grant, inProcess } = await setUp();
    const { url } = await server.addRepository("app", { readers: ["robot"] });
    await grant();
    const source = await reference.withRoot({ authority: alice, url }, async (root) => root.source);
    await reference.authorize({ authority: alice, source });
    await inProcess("await reference.grants.revoke(input)", { ...alice, prefix: server.origin }).result();
    await expect(reference.get({ authority: alice, url })).rejects.toMatchObject(refused);
    server.outage();
    await expect(reference.get({ authority: alice, url })).rejects.toThrow();
    await expect(reference.authorize({ authority: alice, source, offline: true })).rejects.toMatchObject(refused);
    expect(await viewed(reference, alice)).toEqual([]);
  });

  it("never publishes a later revision of a repository that has turned private", async () => {
    const { server, open, grant, clock } = await setUp();
    const reference = open({ refreshCooldownSeconds: 10 });
    const repository = await server.addRepository("app", { files: { "README.md": "public" } });
    const { url } = repository;
    const shared = await reference.get({ authority: bob, url });
    await reference.get({ authority: bob, url, rev: shared.commit });
    repository.readers = ["robot"];
    const hidden = await repository.commit({ "README.md": "private" });
    await grant(alice);

    clock.pass(11);
    expect(await read((await reference.get({ authority: alice, url })).dir)).toBe("private");
    for (const rev of [undefined, shared.commit, hidden]) {
      await expect(reference.get({ authority: bob, url, rev })).rejects.toMatchObject(refused);
      await expect(reference.withRoot({ authority: bob, url, rev }, async () => {})).rejects.toMatchObject(refused);
    }
    expect(await read(shared.dir)).toBe("public");
    expect(await viewed(reference, bob)).toEqual([]);
  });

  it("refuses, with no stale result, once the forge withdraws the credential's access", async () => {
    const { server, open, grant } = await setUp();
    const reference = open({ refreshCooldownSeconds: 0 });
    const repository = await server.addRepository("app", { readers: ["robot"] });
    await grant();
    await reference.get({ authority: alice, url: repository.url });
    repository.readers = [];
    await expect(reference.get({ authority: alice, url: repository.url })).rejects.toMatchObject(refused);
    server.outage();
    await expect(reference.get({ authority: alice, url: repository.url })).rejects.toThrow(/503/);
  });

  it("repeats an authority check for a worktree, whose branch may be gone", async () => {
    const { server, reference, open, grant, clock } = await setUp();
    const repository = await server.addRepository("app");
    await repository.git("branch", "topic");
    const source = await reference.withRoot(
      { authority: alice, url: repository.url, rev: "topic" },
      async (root) => root.source,
    );
    await repository.git("branch", "-D", "topic");
    clock.pass(301);
    await reference.authorize({ authority: alice, source });
    await expect(open({ permits: () => false }).authorize({ authority: alice, source })).rejects.toMatchObject(refused);

    clock.pass(301);
    const mend = server.outage();
    await expect(reference.authorize({ authority: alice, source })).rejects.toMatchObject({
      code: "resource_unavailable",
    });
    await reference.authorize({ authority: alice, source, offline: true });
    mend();
    repository.readers = ["robot"];
    await expect(reference.authorize({ authority: alice, source })).rejects.toMatchObject(refused);
    await Promise.all([grant(alice), grant(bob)]);
    await reference.authorize({ authority: alice, source });

    const own = await reference.withRoot({ authority: alice, url: repository.url }, async (root) => root.source);
    const disguised = { ...own, visibility: "public" };
    await expect(reference.authorize({ authority: bob, source: disguised })).rejects.toMatchObject(refused);
  });

  it("leaves out of a new view what cannot be checked, and a commit that upstream has withdrawn", async () => {
    const { server, reference, clock } = await setUp();
    const [kept, purged] = [await server.addRepository("kept"), await server.addRepository("purged")];
    const { dir } = await reference.get({ authority: alice, url: kept.url });
    await reference.get({ authority: alice, url: purged.url });
    await kept.commit({ later: "x" });
    await sh(purged.dir, "git commit -q --amend -m Purge; git reflog expire --expire=all --all; git gc -q --prune=now");
    clock.pass(301);
    const mend = server.outage();
    expect(await viewed(reference, alice)).toEqual([]);
    mend();
    expect(await viewed(reference, alice)).toEqual([basename(join(dir, "../.."))]);
    await expect(read(dir, "later")).rejects.toMatchObject({ code: "ENOENT" });
  });

  it("does not serve a cached source from an origin that is no longer allowed", async () => {
    const { server, reference, open } = await setUp();
    const request = { authority: alice, url: (await server.addRepository("app")).url };
    await reference.get(request);
    await expect(open({ allowOrigins: [] }).get(request)).rejects.toMatchObject({ reason: "destination_refused" });
  });

  it("keeps the credential from every git process and every file", async () => {
    const { server, open, grant, stateDir, pool } = await setUp();
    const { url } = await server.addRepository("app", { readers: ["robot"] });
    await grant();
    const bin = await tempDir();
    const wrapper = `#!/bin/sh\n[ "$1" = http-backend ] || { echo "$@"; env; } >> ${bin}/log\nPATH='${process.env.PATH}' exec git "$@"\n`;
    await writeFile(join(bin, "git"), wrapper, { mode: 0o755 });
    vi.stubEnv("FORGE_TOKEN", TOKEN).stubEnv("PATH", `${bin}:${process.env.PATH}`);
    await open({ env: { FORGE_TOKEN: `${TOKEN}\r\n` } })
      .get({ authority: alice, url })
      .finally(vi.unstubAllEnvs);
    expect(await readFile(join(bin, "log"), "utf8")).toMatch(/index-pack[\s\S]*read-tree/);
    const patterns = `-e ${TOKEN} -e ${btoa(`robot:${TOKEN}`)}`;
    expect(await sh("/", `grep -rlF ${patterns} ${bin}/log ${stateDir} ${pool.path}/reference || true`)).toBe("");
  });

  it("follows a redirect without the credential, and only to an allowed origin", async () => {
    const { server, reference, open, grant } = await setUp();
    const elsewhere = await createForge();
    server.redirect("moved", (await elsewhere.addRepository("open")).url);
    server.redirect("acme/hidden", (await elsewhere.addRepository("secret", { readers: ["robot"] })).url);
    server.redirect("acme/outside", (await server.addRepository("other/secret", { readers: ["robot"] })).url);
    await grant(alice, `${server.origin}/acme`);
    const get = (instance, name) => instance.get({ authority: alice, url: `${server.origin}/${name}` });
    await expect(get(reference, "moved")).rejects.toMatchObject({ reason: "destination_refused" });
    expect(elsewhere.connections).toBe(0);

    const wider = open({ allowOrigins: [server.origin, elsewhere.origin] });
    expect(await read((await get(wider, "moved")).dir)).toBe("open\n");
    for (const name of ["acme/hidden", "acme/outside"]) await expect(get(wider, name)).rejects.toMatchObject(refused);
    const credentialed = [...server.requests, ...elsewhere.requests].filter(({ authorization }) => authorization);
    expect(credentialed.map(({ repository }) => repository)).toEqual(["acme/hidden", "acme/outside"]);
  });
});
