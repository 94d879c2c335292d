import { git, tempDir } from "@treelease/fixtures";
import { expect, it } from "vitest";
import { baselineEnv, gitSettingsEnv, gitSettingsOf, mergeEnv, withoutGitRepositoryEnv } from "../src/index.js";

it("lets later layers win, and appends git's settings", () => {
  const [first, second] = [
    ["a.b", "1"],
    ["c.d", ""],
  ];
  const merged = mergeEnv({ A: "1", B: "1", ...gitSettingsEnv([first]) }, undefined, {
    A: "2",
    B: undefined,
    ...gitSettingsEnv([second]),
  });
  expect(merged).toEqual({ A: "2", B: "1", ...gitSettingsEnv([first, second]) });
});

it.each(["x", "-1", "0", "", "1e18"])("is not misled by a GIT_CONFIG_COUNT of %j", (count) => {
  const merged = mergeEnv(gitSettingsEnv([["a.b", "1"]]), { GIT_CONFIG_COUNT: count, GIT_CONFIG_KEY_5: "c.d" });
  expect(gitSettingsOf(merged)).toEqual([["a.b", "1"]]);
});

it("keeps only harmless variables in the baseline", () => {
  const harmless = { PATH: "p", HOME: "h", LC_TIME: "C", TERM: "t" };
  expect(baselineEnv({ ...harmless, SSH_AUTH_SOCK: "s", MY_PATH: "x", TERM_TOKEN: "x", TZ: undefined })).toEqual(
    harmless,
  );
});

it("drops every variable that git itself calls local to a repository, but for its numbered settings", async () => {
  const names = (await git(await tempDir(), "rev-parse", "--local-env-vars")).split("\n");
  const env = Object.fromEntries([...names, "GIT_SSH_COMMAND"].map((name) => [name, "1"]));
  expect(Object.keys(withoutGitRepositoryEnv(env))).toEqual(["GIT_CONFIG_COUNT", "GIT_SSH_COMMAND"]);
});
