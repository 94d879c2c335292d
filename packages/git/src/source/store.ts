import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Env, filterEnv } from "@treelease/resource-contract";
import type { GitContext } from "../runner.js";

export type ObjectFormat = "sha1" | "sha256";

/** A shallow git directory of somebody else's repository, and the tree that is checked out beside it. */
export interface SourceStore {
  gitDir: string;
  treeDir: string;
  /** The most that git may allocate at once: a small delta can describe a huge object. */
  limitBytes: number;
  /** Marks the git processes, so that recovery can find those of a holder that was killed. */
  env?: Env | undefined;
  signal?: AbortSignal | undefined;
}

/** Makes an empty store. It has no template, so no hook, and no remote. */
export async function initStore({ gitDir, treeDir }: SourceStore, format: ObjectFormat): Promise<void> {
  await Promise.all([mkdir(treeDir), mkdir(gitDir)]);
  const extensions = format === "sha1" ? "" : `[extensions]\n\tobjectformat = ${format}\n`;
  const config = `[core]\n\trepositoryformatversion = ${extensions ? 1 : 0}\n\tfilemode = true\n\tbare = false\n`;
  await Promise.all([
    mkdir(join(gitDir, "objects/pack"), { recursive: true }),
    mkdir(join(gitDir, "refs")),
    writeFile(join(gitDir, "config"), config + extensions),
    writeFile(join(gitDir, "HEAD"), "ref: refs/heads/unborn\n"),
  ]);
}

/** Lets a store read the objects of another git directory. */
export async function borrowObjects({ gitDir }: SourceStore, lenderDir: string): Promise<void> {
  await mkdir(join(gitDir, "objects/info"));
  await symlink(join(lenderDir, "objects"), join(gitDir, "lender"));
  // The list has a syntax of its own, which a fixed name keeps the lender's path out of.
  await writeFile(join(gitDir, "objects/info/alternates"), "../lender\n");
}

/** Declares that the store holds these commits without their parents. */
export function setShallow({ gitDir }: SourceStore, commits: readonly string[]): Promise<void> {
  return writeFile(join(gitDir, "shallow"), commits.map((commit) => `${commit}\n`).join(""));
}

/** Git with no network, no variable of the host's but PATH, and no config or attributes but the store's own. */
export function storeContext({ gitDir, treeDir, limitBytes, env, signal }: SourceStore): GitContext {
  return {
    cwd: treeDir,
    signal,
    env: filterEnv(process.env, (name) => name === "PATH" || name === "GIT_EXEC_PATH"),
    pins: {
      ...env,
      GIT_DIR: gitDir,
      GIT_WORK_TREE: treeDir,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_ALLOW_PROTOCOL: "",
      GIT_ALLOC_LIMIT: String(Math.max(limitBytes, 2 ** 28)),
    },
    settings: [
      ["core.hooksPath", "/dev/null"],
      // The snapshot that publishes the store flushes it.
      ["core.fsync", "none"],
      ["core.bigFileThreshold", "32m"],
      ["pack.writeReverseIndex", "false"],
    ],
  };
}
