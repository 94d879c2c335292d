import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { createRepository, exec, git, sh, tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { ROOT } from "../src/workspace.js";

const demo = (path, TMPDIR) => exec(ROOT, process.execPath, ["tooling/dist/demo.js", path], { TMPDIR });

it("the demo rescues unsaved work and leaves nothing, in a detached repository whose remote is gone", async () => {
  const { root, checkout } = await createRepository();
  await git(checkout, "remote", "set-url", "origin", join(root, "gone"));
  await git(checkout, "checkout", "-q", "--detach");
  const files = () => sh(checkout, "find . -type f -exec cksum {} + | sort");
  const [before, scratch] = [await files(), await tempDir()];

  const output = await demo(checkout, scratch);

  expect(output).toMatch(/careless +acquired in \d+ ms;.* rescued, then removed/);
  expect(output).toContain("An hour of thinking.");
  expect(output).toContain("Leases left: 0");
  expect(await files()).toBe(before);
  expect(await readdir(scratch)).toEqual([]);
});

it("the demo says so when the path is no repository", async () => {
  await expect(demo(await tempDir(), await tempDir())).rejects.toThrow("is not a git repository");
});
