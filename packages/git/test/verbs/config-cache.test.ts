import { join } from "node:path";
import { createRepository, sh, tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { gitBaselineEnv, readCachedConfig } from "../../src/index.js";

const SET = 'printf "[a]\\nb = new\\n"';

it.each([
  ["the repository's file", "true", "git config a.b new"],
  ["a new global file", "true", `${SET} > ~/.gitconfig`],
  ["a new XDG file", "true", `mkdir -p ~/.config/git; ${SET} > ~/.config/git/config`],
  ["a new system file", "true", `${SET} > ~/system`],
  ["the worktree's file", "git config extensions.worktreeConfig true", "git config --worktree a.b new"],
  ["an include that was missing", "git config include.path '~/more'", `${SET} > ~/more`],
  ["an include that was empty", "git config include.path ../more; touch more", `${SET} > more`],
  ["a linked file", "touch ~/real; ln -s real ~/.gitconfig", `${SET} > ~/real`],
  ["the branch", `git config includeIf.onbranch:topic.path ../more; ${SET} > more`, "git checkout -qb topic"],
])("keeps its reading until a change of %s", async (_name, arrange, change) => {
  const [{ checkout }, home] = await Promise.all([createRepository(), tempDir()]);
  const env = gitBaselineEnv({ PATH: process.env.PATH, HOME: home, GIT_CONFIG_SYSTEM: join(home, "system") });
  const gitDir = join(checkout, ".git");
  const read = () => readCachedConfig({ cwd: checkout, env }, { gitDir, commonDir: gitDir });
  await sh(checkout, arrange, { HOME: home });
  await expect.poll(async () => new Set([await read(), await read()]).size, { timeout: 20_000 }).toBe(1);
  await sh(checkout, change, { HOME: home });
  expect((await read()).get("a.b")).toBe("new");
});
