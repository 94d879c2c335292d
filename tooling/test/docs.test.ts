import { beforeAll, describe, expect, test } from "vitest";
import {
  checkCommands,
  checkConfigs,
  checkLinks,
  checkTypes,
  parsePage,
  programsOf,
  readManual,
  runPrograms,
} from "../src/checks/docs.js";

describe("the manual", () => {
  let pages;
  beforeAll(async () => {
    pages = await readManual();
  });

  test("has programs that compile and run", async () => {
    const programs = await programsOf(pages);
    expect(programs.blocks).not.toEqual([]);
    expect.soft(await checkTypes(programs)).toEqual([]);
    expect(await runPrograms(programs)).toEqual([]);
  });

  test("has configs that the host accepts", async () => {
    expect(await checkConfigs(pages)).toEqual([]);
  });

  test("names only real commands and flags", async () => {
    expect(await checkCommands(pages)).toEqual([]);
  });

  test("has no link that leads nowhere", async () => {
    expect(await checkLinks(pages)).toEqual([]);
  });
});

describe("a page with mistakes", () => {
  const pageOf = (language, ...texts) => [
    parsePage("docs/new.md", texts.map((text) => `\`\`\`${language}\n${text}\n\`\`\`\n`).join("")),
  ];

  test("is refused for a wrong type or a throw, but not for an excerpt", async () => {
    const texts = ['const count: number = "one";', 'throw new Error("broken");', "// Excerpt\nmissing();"];
    const programs = await programsOf(pageOf("ts", ...texts));
    expect(await checkTypes(programs)).toEqual([expect.stringMatching(/^docs\/new.md:2: error TS2322/)]);
    expect(await runPrograms(programs)).toEqual([expect.stringMatching(/^docs\/new.md:4: .*Error: broken/s)]);
  });

  test("is refused for a wrong config or bad JSON, but not for another program's settings", async () => {
    const configOf = (resource) => JSON.stringify({ bindings: { default: { resource } } });
    const page = pageOf(
      "json",
      configOf({ provider: "git", config: { checkout: "~/app", coppy: [] } }),
      configOf({ config: { mode: "stale" } }),
      "{ nope }",
      configOf({ provider: "git", config: { checkout: "~/app", copy: [".env"] } }),
      configOf({ config: { setup: "npm ci" } }),
      '{ "hooks": {} }',
    );
    expect(await checkConfigs(page)).toEqual([
      expect.stringMatching(/^docs\/new.md:1: .*coppy/),
      expect.stringMatching(/^docs\/new.md:4: .*mode/),
      expect.stringMatching(/^docs\/new.md:7: .*JSON/),
    ]);
  });

  test.each([
    ["treelease lsit", "treelease has no command lsit"],
    ["treelease rescue", "treelease rescue needs a command"],
    ["sudo treelease rescue undo ID", "treelease rescue has no command undo"],
    ['cd "$(treelease acquire --brunch x)"', "treelease acquire has no flag --brunch"],
    ['treelease finish "$(treelease acquire --brunch x)"', "treelease acquire has no flag --brunch"],
    ["treelease run --mode work \\\n  --wrok x -- ls", "treelease run has no flag --wrok"],
    ["claude mcp add treelease -- treelease mpc", "treelease has no command mpc"],
  ])("is refused for %j", async (line, problem) => {
    const sound = "treelease run --mode=work -- ls --all   # or treelease --nothing\nnpm install treelease --global";
    expect(await checkCommands(pageOf("sh", line, sound))).toEqual([`docs/new.md:1: ${problem}`]);
  });

  test("is refused for a link to a missing file or heading", async () => {
    const links = "[a](gone.md) [b](cli.md#gone) [c](#gone) [d](cli.md) [e](#the-top) [f](https://example.com)";
    expect(await checkLinks([parsePage("docs/new.md", `# The \`top\`\n${links}`)])).toEqual(
      ["gone.md", "cli.md#gone", "#gone"].map((target) => `docs/new.md:2: ${target} leads nowhere`),
    );
  });
});
