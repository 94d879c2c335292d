import { createRepository, git, tempDir } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { redact, withoutCredentials } from "../src/redact.js";
import { extendGit, GitError, gitBaselineEnv, gitFields, gitText, runGit } from "../src/runner.js";

const { checkout: cwd, remote } = await createRepository();

describe("the runner", () => {
  it("ignores the repository variables of a hook, and obeys its own pins", async () => {
    const env = { ...process.env, GIT_DIR: remote, GIT_INDEX_FILE: "/nowhere" };
    const where = { verb: "rev-parse", flags: ["--absolute-git-dir"] };
    expect(await gitText({ cwd, env }, where)).toBe(`${cwd}/.git`);
    expect(await gitFields({ cwd, env }, { verb: "ls-files", flags: ["-z"] })).toEqual([".gitignore", "f"]);
    expect(await gitText({ cwd, pins: { GIT_DIR: remote } }, where)).toBe(remote);
  });

  it("appends its settings to the caller's, whatever their keys hold", async () => {
    const env = { ...process.env, GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "a.b=c.d", GIT_CONFIG_VALUE_0: "theirs" };
    const context = extendGit({ cwd, env, settings: [["a.b=c.d", "ours"]] }, { settings: [["a.b=c.d", "last"]] });
    const command = { verb: "config", flags: ["--get-all"], operands: ["a.b=c.d"] };
    expect(await gitFields(context, command, "\n")).toEqual(["theirs", "ours", "last"]);
  });

  it("refuses an operand that could be an option, and takes such a path as a path", async () => {
    await expect(runGit({ cwd }, { verb: "log", operands: ["--output=x"] })).rejects.toMatchObject({
      code: "resource_invalid",
    });
    expect(await gitText({ cwd }, { verb: "ls-files", paths: ["--stage"] })).toBe("");
  });

  it("answers with the exits that the caller expects, and throws for others", async () => {
    const command = { verb: "config", operands: ["no.such"] };
    expect(await runGit({ cwd }, { ...command, exits: [0, 1] })).toMatchObject({ exitCode: 1 });
    await expect(runGit({ cwd }, command)).rejects.toMatchObject({ exitCode: 1, reason: "git_failed" });
    expect(new GitError("fetch", 128, "write: No space left on device").code).toBe("resource_exhausted");
  });

  it("keeps credentials and traces out of what it reports", async () => {
    const context = { cwd, env: { ...process.env, GIT_TRACE: "1" } };
    const error = await runGit(context, { verb: "log", operands: ["https://me:hunter2@localhost/x"], paths: [] }).catch(
      (e) => e,
    );
    expect(error.message).toContain("https://***@localhost/x");
    expect(error.message + error.stderr).not.toMatch(/hunter2|trace:/);
  });

  it("never prompts, and stops a command at its deadline", async () => {
    const ask = { verb: "credential fill", input: "protocol=https\nhost=localhost\n" };
    await expect(runGit({ cwd }, ask)).rejects.toThrow(/prompts disabled/);
    const dir = await tempDir();
    await git(dir, "init", "-q");
    await git(dir, "config", "alias.wait", "!sleep 60");
    await expect(runGit({ cwd: dir }, { verb: "wait", timeoutMs: 100 })).rejects.toMatchObject({ reason: "timeout" });
  });

  it("passes on where git's files are, and no secret", () => {
    const env = { PATH: "/bin", GIT_CONFIG_GLOBAL: "/g", API_TOKEN: "t", GIT_DIR: "/d" };
    expect(gitBaselineEnv(env)).toEqual({ PATH: "/bin", GIT_CONFIG_GLOBAL: "/g" });
  });
});

describe("credentials in URLs", () => {
  it.each([
    ["https://me:p@ss@example.com/a@b", "https://***@example.com/a@b", "https://example.com/a@b"],
    ["https://token@example.com/r", "https://***@example.com/r", "https://example.com/r"],
    ["ssh://git:pw@example.com/r", "ssh://***@example.com/r", "ssh://git@example.com/r"],
    ["git@example.com:r", "git@example.com:r", "git@example.com:r"],
  ])("are hidden and removed in %s", (url, hidden, removed) => {
    expect(redact(`from ${url} and ${url}`)).toBe(`from ${hidden} and ${hidden}`);
    expect(withoutCredentials(url)).toBe(removed);
  });
});
