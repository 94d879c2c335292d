import { expect, it } from "vitest";
import { parseDotenv } from "../src/furnish/dotenv.js";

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
