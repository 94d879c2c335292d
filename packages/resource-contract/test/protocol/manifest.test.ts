import { tempDir, writeFiles } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { parseManifest, readManifest } from "../../src/protocol/index.js";

const declaring = (providers) => ({ name: "p", treelease: { providers } });

it("reads a package's providers, with or without a BOM", async () => {
  const dir = await tempDir();
  const providers = { a: { command: "node", args: ["./a.js"] }, b: { command: "./bin/b" }, c: { command: "python3" } };
  await writeFiles(dir, { "package.json": `\uFEFF${JSON.stringify(declaring(providers))}\r\n` });
  expect(await readManifest(dir)).toEqual([
    { name: "a", command: process.execPath, args: ["./a.js"], cwd: dir },
    { name: "b", command: `${dir}/bin/b`, args: [], cwd: dir },
    { name: "c", command: "python3", args: [], cwd: dir },
  ]);
});

it("names every fault at once", () => {
  const providers = { "../x": { command: "x" }, a: { command: "../a", args: [1] }, b: { command: "/p/b", arg: [] } };
  expect(() => parseManifest(declaring(providers), "/p")).toThrow(
    /"\.\.\/x"\] must be named.*"a"\]\.command.*"a"\]\.args.*"b"\]\.command.*unknown field "arg"/,
  );
});

it.each([null, {}, declaring([]), declaring({}), declaring({ a: { command: "" } })])("refuses %j", (manifest) => {
  expect(() => parseManifest(manifest, "/p")).toThrow(expect.objectContaining({ code: "resource_invalid" }));
});

it("names a package.json that is missing or is not JSON", async () => {
  const dir = await tempDir();
  await expect(readManifest(dir)).rejects.toThrow(/ENOENT/);
  await writeFiles(dir, { "package.json": "{" });
  await expect(readManifest(dir)).rejects.toThrow(/it is not JSON/);
});
