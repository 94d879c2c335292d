import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createRepository } from "@treelease/fixtures";
import { checkConfig } from "@treelease/host";
import { messageOf } from "@treelease/resource-contract";
import { ROOT } from "../../workspace.js";
import { blocksIn, type Page } from "./pages.js";

/** What is wrong with the JSON blocks. One with any of the config's top-level fields is a config. */
export async function checkConfigs(pages: Page[]): Promise<string[]> {
  const schema = JSON.parse(await readFile(join(ROOT, "packages/host/config.schema.json"), "utf8"));
  const fields = Object.keys(schema.properties).filter((field) => field !== "$schema");
  const { checkout, stateDir } = await createRepository();

  async function problemsOf(text: string): Promise<string[]> {
    // The checkouts that a page names are on its reader's machine.
    const config = JSON.parse(text, (key, value) =>
      key === "checkout" && typeof value === "string" ? checkout : value,
    );
    if (!fields.some((field) => field in config)) return [];
    const isRepositorys = "bindings" in config && !/"(provider|checkout)"/.test(text);
    const file = join(checkout, isRepositorys ? "treelease.json" : "config.json");
    await writeFile(file, JSON.stringify(config));
    const report = await checkConfig({ cwd: checkout, stateDir, configFile: isRepositorys ? undefined : file });
    await rm(file);
    return report.problems.map(({ at, message }) => `${at} ${message}`);
  }

  const problems: string[] = [];
  for (const { path, line, text } of blocksIn(pages, "json")) {
    const found = await problemsOf(text).catch((error) => [messageOf(error)]);
    problems.push(...found.map((problem) => `${path}:${line}: ${problem}`));
  }
  return problems;
}
