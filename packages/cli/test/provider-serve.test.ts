import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createRepository } from "@treelease/fixtures";
import { connectProvider } from "@treelease/resource-contract/protocol";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "./cli.js";

it("serves the git provider to another process", async () => {
  const { checkout, stateDir } = await createRepository();
  const provider = connectProvider({
    command: process.execPath,
    args: [BIN, "provider-serve", "git"],
    context: { stateDir },
  });
  onTestFinished(() => provider.close());
  const owner = { scopeId: "web", workId: "login", executionId: "1" };
  const { dir } = await provider.acquire({ owner, config: { checkout }, mode: "fresh" });
  expect(await readFile(join(dir, "f"), "utf8")).toBe("one\n");
});
