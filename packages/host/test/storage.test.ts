import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { checkSandbox } from "@treelease/executor";
import { canTest, canTestPool, createGitServer, createTestPool } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY_MS, setUp } from "./setup.js";

const authority = { tenant: "t", principal: "p" };
const operator = { authority: "operator" };

describe("without a pool", () => {
  it("keeps grants, and names pool init for all that needs storage", async () => {
    const credentials = { forge: { username: "u", passwordEnv: "TOKEN" } };
    const host = await (await setUp()).start({ reference: { credentials, resolver: async () => [] } });
    await host.reference.grants.add({ ...authority, prefix: "https://example.com/acme", credential: "forge" });
    expect(await host.reference.grants.list()).toHaveLength(1);
    const request = { authority, url: "https://example.com/acme/app" };
    for (const call of [
      () => host.reference.get(request),
      () => host.worktrees.create(request),
      host.pool.status,
      host.pool.mount,
    ]) {
      await expect(call()).rejects.toMatchObject({ hint: expect.stringContaining("treelease pool init") });
    }
  });

  it("reviews a kept workspace, and voids an approval when its work changes", async () => {
    const { start, root } = await setUp({ onUnsaved: "keep" });
    const host = await start();
    const edit = (dir, text) => writeFile(join(dir, "f"), text).then(() => dir);
    const dir = await host.withWorkspace({}, (workspace) => edit(workspace.dir, "first"));
    const [stale] = await host.review.list(operator);
    expect([stale.kind, await host.review.list({ authority })]).toEqual(["kept_workspace", []]);
    await host.review.dismiss({ ...operator, id: stale.id });
    expect(await host.review.list(operator)).toEqual([]);
    await edit(dir, "second");
    await expect(host.review.apply({ ...operator, ...stale, effect: "discard" })).rejects.toThrow();
    const [{ id, fingerprint }] = await host.review.list(operator);
    await host.review.apply({ ...operator, id, fingerprint, effect: "export", to: join(root, "export") });
    expect([existsSync(dir), existsSync(join(root, "export"))]).toEqual([true, true]);
    await host.review.apply({ ...operator, id, fingerprint, effect: "discard" });
    expect([existsSync(dir), await host.list()]).toEqual([false, []]);
  });

  it("voids an approval when a workspace that git cannot read changes", async () => {
    const host = await (await setUp({ onUnsaved: "keep" })).start();
    const dir = await host.withWorkspace({}, ({ dir }) => writeFile(join(dir, ".git"), "lost").then(() => dir));
    const [seen] = await host.review.list(operator);
    await host.review.dismiss({ ...operator, id: seen.id });
    expect(await host.review.list(operator)).toEqual([]);
    await writeFile(join(dir, "notes"), "later");
    await expect(host.review.apply({ ...operator, ...seen, effect: "discard" })).rejects.toMatchObject({
      reason: "evidence_changed",
    });
    const [current] = await host.review.list(operator);
    expect([current.reopened, existsSync(join(dir, "notes"))]).toEqual([true, true]);
    await host.review.apply({ ...operator, ...current, effect: "discard" });
    expect(existsSync(dir)).toBe(false);
  });

  it("reviews rescues, and discards only the one approved", async () => {
    const host = await (await setUp()).start();
    for (const text of ["a", "b"]) await host.withWorkspace({}, ({ dir }) => writeFile(join(dir, "f"), text));
    const [{ id, fingerprint }, twin] = await host.review.list(operator);
    await host.review.apply({ ...operator, id, fingerprint, effect: "discard" });
    expect(await host.rescues.list()).toMatchObject([{ id: twin.ref }]);
  });
});

describe.skipIf(!((await canTestPool()) && (await canTest("Bubblewrap", checkSandbox))))("with a pool", () => {
  it("serves source, worktrees and workspaces, shows a sandbox only its own, and expires by maintenance", async () => {
    const [pool, server] = await Promise.all([createTestPool(), createGitServer()]);
    onTestFinished(() => Promise.all([pool.dispose(), server.close()]).then(() => {}));
    const { url } = await server.addRepository("acme/app", { files: { readme: "hello" } });
    const { start, clock } = await setUp({ pool: true });
    const host = await start({ pool: { path: pool.path }, reference: { allowOrigins: [new URL(url).origin] } });
    const source = await host.reference.get({ authority, url });
    const worktree = await host.worktrees.create({ authority, url });
    expect((await host.worktrees.renew({ authority, id: worktree.id.slice(0, -3) })).id).toBe(worktree.id);
    const stranger = { authority: { ...authority, principal: "q" }, id: worktree.id.slice(0, -3) };
    await expect(host.worktrees.release(stranger)).rejects.toMatchObject({ code: "resource_not_found" });

    const script = `cat ${source.dir}/readme && test -f f && ! test -e ${worktree.dir}`;
    const report = await host.run({ sandbox: true, authority, command: ["sh", "-c", script] });
    expect([report.exitCode, await readFile(report.logPath, "utf8")]).toEqual([0, expect.stringContaining("hello")]);
    expect(report.workspace.dir).toContain(pool.path);

    const { ok, checks } = await host.doctor();
    expect([ok, checks.find(({ name }) => name === "reference").detail]).toEqual([
      true,
      expect.stringContaining("1 source"),
    ]);
    await host.maintain();
    expect(existsSync(worktree.dir)).toBe(true);
    clock.aheadMs = 4 * DAY_MS;
    await host.maintain();
    expect(existsSync(worktree.dir)).toBe(false);
  });
});
