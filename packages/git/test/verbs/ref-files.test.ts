import { join } from "node:path";
import { createRepository, sh } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { readBranchFiles, resolveCommits } from "../../src/index.js";

it("reads branches as git does, loose or packed, and leaves the rest to git", async () => {
  const { checkout } = await createRepository();
  const commit = "git commit -q --allow-empty -m next";
  await sh(
    checkout,
    `git branch a/packed; git branch é; git tag -am t t; git pack-refs --all; ${commit}; git branch b/c`,
  );
  const names = ["main", "a/packed", "a/pack", "packed", "a", "é", "b", "b/c", "b/c/d", "t"].map(
    (name) => `refs/heads/${name}`,
  );
  const read = (asked) => readBranchFiles(join(checkout, ".git"), asked);
  const commits = await read(names);
  expect([commits, commits.size]).toEqual([await resolveCommits({ cwd: checkout }, names), 4]);
  await sh(checkout, "git symbolic-ref refs/heads/alias refs/heads/main; : > .git/refs/heads/empty");
  expect([await read(["refs/heads/alias"]), await read(["refs/heads/empty"])]).toEqual([undefined, undefined]);
});
