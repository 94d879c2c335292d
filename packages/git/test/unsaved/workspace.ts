import { join } from "node:path";
import { addSubmodule, canTest, createRepository, exec, git, type RepositoryOptions } from "@treelease/fixtures";
import { expect } from "vitest";
import { inspect, saveUnsaved } from "../../src/unsaved/index.js";

export const KINDS = ["worktree", "clone"] as const;
export const BASE = "refs/remotes/origin/main";

export const hasLfs = () => canTest("git-lfs", () => exec("/", "git", ["lfs", "install", "--skip-repo"]));
/** Not `canTest`: the oldest git that we support has no reftable, and that is no fault of the machine. */
export const hasReftable = async () => /git version (2\.(4[5-9]|[5-9]\d)|[3-9])/.test(await git("/", "--version"));

/** A repository with one workspace, made with plain git. */
export async function createWorkspace(kind, options: RepositoryOptions & { submodule?: boolean } = {}) {
  const fixture = await createRepository(options);
  if (options.submodule) await addSubmodule(fixture);
  const { root, checkout, remote } = fixture;
  const survivor = join(checkout, ".git");
  const start = await git(checkout, "rev-parse", "HEAD");

  async function addTree(name, at = start, submodule = options.submodule) {
    const dir = join(root, name);
    if (kind === "worktree") await git(checkout, "worktree", "add", "-q", "--detach", dir, at);
    else {
      await git(root, "clone", "-q", "--no-local", remote, dir);
      await git(dir, "checkout", "-q", "--no-track", "-b", "work");
    }
    if (submodule) await git(dir, "-c", "protocol.file.allow=always", "submodule", "-q", "update", "--init");
    const gitDir = kind === "worktree" ? join(survivor, "worktrees", name) : join(dir, ".git");
    return { kind, dir, gitDir, commonDir: kind === "worktree" ? survivor : gitDir };
  }

  const tree = await addTree("w");
  const criteria = { start, base: BASE, ...(kind === "clone" ? { survivor } : {}) };
  const place = {
    into: survivor,
    from: survivor,
    refPrefix: "refs/treelease/rescued/one/",
    filesDir: join(root, "rescues/one"),
  };
  const look = (more = {}) => inspect(tree, { ...criteria, ...more });
  async function unsaved(more = {}) {
    const inspection = await look(more);
    expect(inspection).toMatchObject({ state: "unsaved" });
    return inspection as Extract<typeof inspection, { state: "unsaved" }>;
  }
  const save = async (more = {}) => saveUnsaved(tree, await unsaved(), { ...place, ...more });
  return { ...fixture, survivor, start, tree, dir: tree.dir, criteria, place, addTree, look, unsaved, save };
}
