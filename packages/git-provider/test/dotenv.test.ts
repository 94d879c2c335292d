import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { parseDotenv } from "../src/furnish/dotenv.js";
import { readUserText } from "../src/furnish/user-text.js";

it.each([
  [String.raw`export A="say \"hi\" # twice" # comment`, 'say "hi" # twice'],
  [String.raw`A="{\"k\":\"v\"}"`, '{"k":"v"}'],
  [String.raw`A='{"k":"\"v\""}'`, String.raw`{"k":"\"v\""}`],
  [String.raw`A="C:\\new\nline"`, "C:\\new\nline"],
  ['A="C:\\dir\\"', "C:\\dir\\"],
  ['A="one\n\\"two\\""', 'one\n"two"'],
  ["A=pass#word", "pass#word"],
  ["A=#fff", "#fff"],
  ["A=value #comment", "value"],
  ['A="value"#comment', "value"],
  ["## title\n#A=old\n  A = new  ", "new"],
])("reads %j as %j, with either line ending", async (line, value) => {
  const text = `${line}\nB="next"\n`;
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    expect(await parseDotenv(saved)).toEqual({ A: value, B: "next" });
  }
});

it("reads a person's file whatever ends its lines, takes a folder for none, and refuses a huge one", async () => {
  const dir = await tempDir();
  await writeFile(join(dir, "saved"), "\uFEFFa\rb\r\nc\n");
  await writeFile(join(dir, "huge"), "#".repeat(2 ** 20 + 1));
  await mkdir(join(dir, "folder"));
  expect([await readUserText(join(dir, "saved")), await readUserText(join(dir, "folder"))]).toEqual(["a\nb\nc\n", ""]);
  await expect(readUserText(join(dir, "huge"))).rejects.toThrow("larger than 1 MiB");
});
