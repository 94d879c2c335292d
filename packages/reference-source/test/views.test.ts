import { spawn } from "node:child_process";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { canTest, canTestPool, exec } from "@treelease/fixtures";
import { describe, expect, it, onTestFinished } from "vitest";
import { alice, bob, read, usePool, viewed } from "./harness.js";

const SYSTEM = ["/usr", "/bin", "/lib", "/lib64"].flatMap((dir) => ["--ro-bind-try", dir, dir]);
const SANDBOX = ["--unshare-pid", "--die-with-parent", "--proc", "/proc", ...SYSTEM];
const canSandbox = await canTest("bubblewrap", () => exec("/", "bwrap", [...SANDBOX, "/bin/true"]));
const MISSING = expect.stringContaining("No such file");

/** One sandboxed shell that goes on running, and answers each command with a line. */
async function startWorker(reference, authority) {
  const { mount } = await reference.view({ authority });
  const args = [...SANDBOX, "--ro-bind", mount.source, mount.target, "/bin/sh"];
  const shell = spawn("bwrap", args, { env: { PATH: process.env.PATH, LC_ALL: "C" } });
  onTestFinished(() => void shell.stdin.end());
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const run = async (command) => {
    shell.stdin.write(`${command}\n`);
    return (await lines.next()).value;
  };
  return { mount, run, cat: (dir) => run(`echo $(cat ${dir}/README.md 2>&1)`) };
}

describe.skipIf(!(await canTestPool()) || !canSandbox)("a running sandbox", () => {
  const setUp = usePool();

  it("sees what its principal has asked for, before or since, read-only, and nothing else", async () => {
    const { server, reference, grant, inProcess } = await setUp();
    const [early, late, hers] = [
      await server.addRepository("early"),
      await server.addRepository("late", { readers: ["robot"] }),
      await server.addRepository("hers"),
    ];
    await Promise.all([grant(alice), grant(bob)]);
    const first = await reference.get({ authority: bob, url: early.url });
    const { run, cat, mount } = await startWorker(reference, bob);
    expect(await cat(first.dir)).toBe("early");

    const second = await inProcess("return reference.get(input)", { authority: bob, url: late.url }).result();
    expect(await cat(second.dir)).toBe("late");
    for (const { url } of [late, hers])
      expect(await cat((await reference.get({ authority: alice, url })).dir)).toEqual(MISSING);
    expect(await run(`ls ${mount.target} | wc -l`)).toBe("2");
    expect(await run(`touch ${second.dir}/x ${mount.target}/x 2>&1 | grep -c Read-only`)).toBe("2");
  });

  it("follows another principal's refresh, and keeps the tree that it stands in until it leaves", async () => {
    const { server, reference, clock } = await setUp();
    const repository = await server.addRepository("app", { files: { "README.md": "one" } });
    const { dir } = await reference.get({ authority: bob, url: repository.url });
    const { run, cat, mount } = await startWorker(reference, bob);
    await run(`cd ${dir}; echo`);
    await repository.commit({ "README.md": "two" });
    clock.pass(301);
    await reference.get({ authority: alice, url: repository.url });
    expect(await cat(dir)).toBe("two");
    await reference.reconcile();
    expect(await cat(".")).toBe("one");
    await run("cd /; echo");
    await reference.reconcile();
    expect(await readdir(join(mount.source, basename(join(dir, "../.."))))).toEqual(["current"]);
  });

  it("loses a source when its grant is revoked, and keeps the others", async () => {
    const { server, reference, grant, inProcess } = await setUp();
    const dirs = [];
    for (const name of ["lost", "kept"]) {
      const { url } = await server.addRepository(name, { readers: ["robot"] });
      await grant(alice, url);
      dirs.push((await reference.get({ authority: alice, url })).dir);
    }
    const [lost, kept] = dirs;
    const { cat } = await startWorker(reference, alice);
    expect(await cat(lost)).toBe("lost");
    const url = `${server.origin}/lost`;
    await inProcess("await reference.grants.revoke(input)", { ...alice, prefix: url }).result();
    expect([await cat(lost), await cat(kept)]).toEqual([MISSING, "kept"]);
    await grant(alice, url);
    await reference.get({ authority: alice, url });
    expect(await cat(lost)).toBe("lost");
  });

  it("loses a source that the forge has refused, and gets no revision that the host no longer permits", async () => {
    const { server, open, clock } = await setUp();
    let banned = "";
    const reference = open({
      permits: ({ authority, url }) => !(authority.principal === "bob" && url.endsWith(banned || "?")),
    });
    const [closed, moved] = [await server.addRepository("closed"), await server.addRepository("moved")];
    const dirs = [];
    for (const { url } of [closed, moved]) dirs.push((await reference.get({ authority: bob, url })).dir);
    const { cat } = await startWorker(reference, bob);
    closed.readers = ["robot"];
    banned = "moved";
    await moved.commit({ "README.md": "later" });
    clock.pass(301);
    expect([await cat(dirs[0]), await cat(dirs[1])]).toEqual(["closed", "moved"]);
    await expect(reference.get({ authority: alice, url: closed.url })).rejects.toThrow();
    await reference.get({ authority: alice, url: moved.url });
    expect([await cat(dirs[0]), await cat(dirs[1])]).toEqual([MISSING, MISSING]);
  });

  it("has its view kept up while it is open, and for a week after it was opened", async () => {
    const { server, reference, clock } = await setUp();
    const { url } = await server.addRepository("app");
    const { dir } = await reference.get({ authority: alice, url });
    const { mount } = await reference.view({ authority: alice });
    await viewed(reference, bob);
    const count = () => reference.reconcile().then(async () => (await readdir(dirname(mount.source))).length);
    expect(await count()).toBe(2);
    clock.pass(8 * 24 * 3600);
    expect(await count()).toBe(1);
    expect(await read(dir.replace(mount.target, mount.source))).toBe("app\n");
  });
});
