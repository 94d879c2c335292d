import { readdir, readFile, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { exec, tempDir, writeFiles } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { RecordStore } from "../src/index.js";
import { nodeArgs, start } from "./children.js";
import { canMount, mountTmpfs } from "./mounts.js";

function parse(value) {
  if (typeof value.n !== "number") throw new Error("n is missing.");
  return value;
}
const storeAt = (dir) => new RecordStore({ dir, formatVersion: 2, parse });
const newStore = async () => storeAt(join(await tempDir(), "a/records"));

it("keeps private, versioned records that another instance reads", async () => {
  const store = await newStore();
  expect([await store.read("a"), await store.ids()]).toEqual([undefined, []]);
  await store.write("a", { n: 1 });
  await store.move("a", "b");
  expect([...(await storeAt(store.dir).list()).records]).toEqual([["b", { n: 1 }]]);
  const path = join(store.dir, "b.json");
  expect(JSON.parse(await readFile(path, "utf8"))).toEqual({ formatVersion: 2, n: 1 });
  expect([(await stat(store.dir)).mode & 0o777, (await stat(path)).mode & 0o777]).toEqual([0o700, 0o600]);
  expect((await Promise.all([store.remove("b"), store.remove("b")])).sort()).toEqual([false, true]);
});

it("reports damaged and newer records beside the good ones, and never as absent", async () => {
  const store = await newStore();
  const bad = { empty: "", nil: "null", shape: '{"formatVersion":2}', newer: '{"formatVersion":3,"n":1}' };
  await writeFiles(store.dir, Object.fromEntries(Object.entries(bad).map(([id, text]) => [`${id}.json`, text])));
  await writeFiles(store.dir, { "older.json": '{"formatVersion":1,"n":1}' });
  const { records, damaged } = await store.list();
  expect([...records.keys()]).toEqual(["older"]);
  expect(Object.fromEntries(damaged.map(({ id, error }) => [id, error.reason]))).toEqual({
    empty: "record_damaged",
    nil: "record_damaged",
    shape: "record_damaged",
    newer: "record_newer",
  });
  for (const id of Object.keys(bad)) await expect(store.read(id)).rejects.toThrow(id);
});

it("does not take a folder that cannot be listed for an empty one", async () => {
  const dir = await tempDir();
  await exec(dir, "ln", ["-s", "records", "records"]);
  await expect(storeAt(join(dir, "records")).list()).rejects.toThrow(/ELOOP/);
});

it.each(["../a", "", ".a", "a/b", "-a", "a\n", "x".repeat(201)])("refuses the id %j", async (id) => {
  await expect((await newStore()).write(id, { n: 1 })).rejects.toMatchObject({ code: "resource_invalid" });
});

it("serves a cached listing only until anyone changes a record", async () => {
  const store = await newStore();
  await store.write("a", { n: 0 });
  const cached = () => store.list({ cached: true });
  await expect.poll(async () => new Set([await cached(), await cached()]).size, { timeout: 9000 }).toBe(1);
  for (let n = 1; n < 30; n++) {
    await storeAt(store.dir).write("a", { n }, { durable: false });
    expect((await store.list({ cached: true })).records.get("a")).toEqual({ n });
  }
});

it("shows only whole records while a writer works, and after it is killed", async () => {
  const store = await newStore();
  const script = `const store = new system.RecordStore({ dir: ${JSON.stringify(store.dir)}, formatVersion: 2 });
    for (let n = 0; ; n++) { await store.write("a", { n, pad: "x".repeat(2 ** 20) }); if (!n) console.log("up"); }`;
  const { child, exited } = await start(process.execPath, nodeArgs(script));
  for (let n = 0; n < 30; n++) expect((await store.read("a")).pad).toHaveLength(2 ** 20);
  child.kill("SIGKILL");
  await exited;
  expect(await store.list()).toMatchObject({ records: { size: 1 }, damaged: [] });
});

it("removes an abandoned temporary file, but not a recent one or an old record", async () => {
  const store = await newStore();
  await writeFiles(store.dir, { ".tmp-old": "", ".tmp-new": "", "a.json": "" });
  for (const name of [".tmp-old", "a.json"]) await utimes(join(store.dir, name), 0, 0);
  await store.removeAbandonedWrites();
  expect(await readdir(store.dir)).toEqual([".tmp-new", "a.json"]);
});

it("works in a folder that is named by a relative path", async () => {
  const dir = await tempDir();
  const script = `setTimeout(() => process.exit(9), 10000).unref();
    await new system.RecordStore({ dir: "a/b", formatVersion: 2 }).write("r", { n: 1 });`;
  await exec(dir, process.execPath, nodeArgs(script));
  expect(await storeAt(join(dir, "a/b")).read("r")).toEqual({ n: 1 });
});

it.skipIf(!canMount)("keeps some of its reserve from whatever goes on filling the disk", async () => {
  const dir = await mountTmpfs(await tempDir());
  const store = storeAt(dir);
  await store.write("a", { n: 0 });
  for (const n of [1, 2, 3, 4]) {
    await expect(writeFile(join(dir, `filler${n}`), Buffer.alloc(2 ** 21))).rejects.toThrow(/ENOSPC/);
    await store.write(`r${n}`, { n });
  }
  expect(await store.read("r4")).toEqual({ n: 4 });
});

it.skipIf(!canMount)("can still write on a full disk", async () => {
  const dir = await mountTmpfs(await tempDir());
  const store = storeAt(dir);
  await store.write("a", { n: 1 });
  await expect(writeFile(join(dir, "filler"), Buffer.alloc(2 ** 21))).rejects.toThrow(/ENOSPC/);
  for (const n of [2, 3, 4]) await store.write(`r${n}`, { n });
  expect(await store.read("r4")).toEqual({ n: 4 });
});
