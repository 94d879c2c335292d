import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { canTestPool, tempDir } from "@treelease/fixtures";
import { identifyProcess } from "@treelease/system";
import { describe, expect, it } from "vitest";
import { alice, bob, read, until, usePool } from "./harness.js";

describe.skipIf(!(await canTestPool()))("concurrent requests", () => {
  const setUp = usePool();

  it("makes one fetch for 100 requests, even with no cooldown", async () => {
    const { server, open } = await setUp();
    const reference = open({ refreshCooldownSeconds: 0, validationSeconds: 0 });
    const { url } = await server.addRepository("app");
    const asking = Array.from({ length: 100 }, (_, n) =>
      reference.get({ authority: { ...alice, principal: `p${n}` }, url }),
    );
    expect(new Set((await Promise.all(asking)).map(({ dir }) => dir)).size).toBe(1);
    expect([server.count("listing"), server.count("fetch")]).toEqual([2, 1]);
  });

  it("joins another process's acquisition", async () => {
    const { server, open, inProcess } = await setUp();
    const request = { authority: alice, url: (await server.addRepository("app")).url };
    const resume = server.stall("fetch");
    const other = inProcess("return reference.get(input)", request);
    await until(() => server.count("fetch") === 1);
    const joined = await open({ refreshCooldownSeconds: 0, now: Date.now }).get({ ...request, onProgress: resume });
    expect({ ...joined }).toEqual(await other.result());
    expect([server.count("listing"), server.count("fetch")]).toEqual([2, 1]);
  });

  it("runs two acquisitions at once across processes, bounds the wait, and never holds up a reader", async () => {
    const { server, reference, open, inProcess } = await setUp();
    const [a, b, c, cached] = await Promise.all(
      ["a", "b", "c", "cached"].map(async (name) => ({
        authority: alice,
        url: (await server.addRepository(name)).url,
      })),
    );
    await reference.get(cached);
    const resume = server.stall("fetch");
    const running = [inProcess("return reference.get(input)", a).result(), reference.get(b)];
    await until(() => server.count("fetch") === 3);
    expect((await reference.usage()).active).toBe(2);
    await expect(open({ waitSeconds: 0.1 }).get(c)).rejects.toMatchObject({ reason: "busy" });
    expect(server.count(undefined, "c")).toBe(0);
    expect(await reference.get(cached)).toMatchObject({ freshness: "fresh" });
    running.push(reference.get({ ...c, onProgress: resume }));
    expect(await Promise.all(running.map(async (result) => read((await result).dir)))).toEqual(["a\n", "b\n", "c\n"]);
  });

  it("spares the other waiters when the first cancels and another loses its permission", async () => {
    const { server, open } = await setUp();
    const barred = new Set();
    const reference = open({ permits: ({ authority }) => !barred.has(authority.principal) });
    const { url } = await server.addRepository("app");
    const resume = server.stall("fetch");
    const controller = new AbortController();
    const first = reference.get({ authority: alice, url, signal: controller.signal });
    await until(() => server.count("fetch") === 1);
    let joined = 0;
    const onProgress = () => {
      joined++;
      throw new Error("A listener's own fault");
    };
    const rest = Promise.allSettled([alice, bob].map((authority) => reference.get({ authority, url, onProgress })));
    await until(() => joined >= 2);
    controller.abort();
    await expect(first).rejects.toMatchObject({ reason: "aborted" });
    barred.add("bob");
    resume();
    expect(await rest).toMatchObject([{ value: { freshness: "fresh" } }, { reason: { reason: "not_authorized" } }]);
    expect(server.count("fetch")).toBe(1);
  });

  it.each(["cancelled", "revoked", "closed"])(
    "publishes and keeps nothing when its only request is %s",
    async (how) => {
      const { server, reference, grant, roots, pool } = await setUp();
      const { url } = await server.addRepository("app", { readers: ["robot"] });
      await grant();
      const resume = server.stall("fetch");
      const controller = new AbortController();
      const outcome = reference
        .get({ authority: alice, url, signal: controller.signal })
        .catch((error) => error.reason);
      await until(() => server.count("fetch") === 1);
      if (how === "cancelled") controller.abort();
      else if (how === "closed") await reference.close();
      else await reference.grants.revoke({ ...alice, prefix: server.origin }).then(resume);
      expect(await outcome).toBe(how === "revoked" ? "not_authorized" : "aborted");
      expect([await roots("staging"), await roots("sources"), (await pool.status()).reservations]).toEqual([
        [],
        [],
        [],
      ]);
      expect((await reference.usage()).active).toBe(0);
    },
  );

  it.each(["first acquisition", "refresh"])(
    "recovers from a kill in the checkout of a %s, whose git lives on",
    async (kind) => {
      const { server, open, inProcess, pool } = await setUp();
      const reference = open({ refreshCooldownSeconds: 0, now: Date.now });
      const repository = await server.addRepository("app", { files: { "README.md": "one", same: "same" } });
      const request = { authority: alice, url: repository.url };
      const before = kind === "refresh" ? await reference.get(request) : undefined;
      await repository.commit({ "README.md": "two", added: "x" });

      const bin = await tempDir();
      const hang = `echo junk > same; echo junk > junk; touch ../git/index.lock ../git/shallow.lock; echo $$ > ${bin}/tmp; mv ${bin}/tmp ${bin}/pid; exec sleep 60`;
      const wrapper = `#!/bin/sh\nPATH='${process.env.PATH}'\ngit "$@" || exit\n[ "$1" = read-tree ] || exit 0\n${hang}\n`;
      await writeFile(join(bin, "git"), wrapper, { mode: 0o755 });
      const body = `process.env.PATH = "${bin}:" + process.env.PATH; await reference.get(input)`;
      const victim = inProcess(body, request, { refreshCooldownSeconds: 0 });
      await until(() => existsSync(join(bin, "pid")));
      victim.child.kill("SIGKILL");
      await victim.ended;
      expect((await pool.status()).reservations).toMatchObject([{ state: "orphaned" }]);
      expect((await reference.usage()).sources.map(({ commit }) => commit)).toEqual(before ? [before.commit] : []);
      if (before) expect(await read(before.dir)).toBe("one");

      await repository.commit({ "README.md": "three", added: null });
      const { dir, freshness } = await reference.get(request);
      expect([freshness, await readdir(dir)]).toEqual(["fresh", ["README.md", "same"]]);
      expect([await read(dir), await read(dir, "same")]).toEqual(["three", "same"]);
      expect(await identifyProcess(Number(await readFile(join(bin, "pid"), "utf8")))).toBeUndefined();
      expect((await pool.status()).reservations).toEqual([]);
    },
  );

  it("holds a refresh back while the root is being snapshotted", async () => {
    const { server, reference, clock } = await setUp();
    const repository = await server.addRepository("app", { files: { "README.md": "one" } });
    const request = { authority: alice, url: repository.url };
    const { refresh } = await reference.withRoot(request, async (root) => {
      await repository.commit({ "README.md": "two" });
      clock.pass(301);
      const refresh = reference.get(request);
      await until(async () => (await readdir(join(root.rootPath, ".."))).some((name) => name.startsWith("generation")));
      await new Promise((resolve) => setTimeout(resolve, 100));
      expect(await read(root.dir)).toBe("one");
      return { refresh };
    });
    expect(await read((await refresh).dir)).toBe("two");
  });
});
