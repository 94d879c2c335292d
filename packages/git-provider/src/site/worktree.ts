import { join } from "node:path";
import {
  createBranch,
  formatConfig,
  type GitConfig,
  GitError,
  type GitSetting,
  registerWorktree,
  setConfig,
} from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { withLock } from "@treelease/system";
import { readText } from "../checkout/facts.js";
import { blockedBranchError, type Start } from "../checkout/start.js";
import { type Job, markedGit } from "../job.js";
import type { Blueprint } from "./blueprint.js";
import { type Site, workTreeOf } from "./site.js";
import { indexOf, type Tree } from "./tree.js";

/** Makes a written tree a locked worktree of the checkout. */
export async function attachWorktree(
  job: Job,
  tree: Tree,
  blueprint: Blueprint,
  branch: string | undefined,
): Promise<void> {
  const { config, usesReftable } = blueprint.facts;
  await registerWorktree(markedGit(job, tree.site.id, job.checkout.dir), workTreeOf(tree.site), {
    commit: blueprint.commit,
    branch,
    indexFile: indexOf(tree),
    lockReason: "leased by Treelease (treelease list)",
    identity: `${config.get("user.name") ?? "Treelease"} <${config.get("user.email") ?? ""}>`.replace(/[\n\t]/g, " "),
    usesReftable,
    files: { "config.worktree": await ownConfigOf(job, blueprint), "info/sparse-checkout": blueprint.sparse.patterns },
  });
}

/** Makes the branch in the checkout if it is not there. Only a branch that came from the remote tracks anything. */
export async function ensureBranch(job: Job, { branch, commit, base }: Start): Promise<void> {
  if (!branch || branch.from === "local") return;
  const { remote } = job.config;
  try {
    await createBranch(
      job.git,
      branch.name,
      commit,
      branch.from === "remote" ? `${remote}/${branch.name}` : base.label,
    );
  } catch (error) {
    const blocker =
      error instanceof GitError ? /'refs\/heads\/(\S+)' exists; cannot create/.exec(error.stderr)?.[1] : undefined;
    throw blocker === undefined ? error : blockedBranchError(branch.name, blocker);
  }
  if (branch.from === "remote") await writeSharedConfig(job, upstreamOf(branch.name, remote));
}

export function upstreamOf(branch: string, remote: string): GitSetting[] {
  return [
    [`branch.${branch}.remote`, remote],
    [`branch.${branch}.merge`, `refs/heads/${branch}`],
  ];
}

/** Sets keys for one workspace alone. */
export async function setOwnConfig(job: Job, config: GitConfig, site: Site, settings: GitSetting[]): Promise<void> {
  await allowWorktreeConfig(job, config);
  await setConfig(job.git, settings, join(workTreeOf(site).gitDir, "config.worktree"));
}

/** As `git worktree add` does, a new worktree starts with the checkout's own per-worktree settings. */
async function ownConfigOf(job: Job, { facts: { config }, sparse }: Blueprint): Promise<string | undefined> {
  const inherited = config.isOn("extensions.worktreeconfig")
    ? await readText(join(job.checkout.gitDir, "config.worktree"))
    : undefined;
  const kept = inherited?.replace(/^[ \t]*(worktree[ \t]*=|bare[ \t]*=[ \t]*true).*\n?/gim, "");
  const isAsCheckout = sparse.settings.every(([key, value]) => String(config.isOn(key.toLowerCase())) === value);
  if (isAsCheckout) return kept;
  await allowWorktreeConfig(job, config);
  return `${kept ?? ""}\n${formatConfig(sparse.settings)}`;
}

async function allowWorktreeConfig(job: Job, config: GitConfig): Promise<void> {
  if (config.isOn("extensions.worktreeconfig")) return;
  if (config.isOn("core.bare") || config.get("core.worktree") !== undefined) {
    // With the extension on, these two would start to apply to every worktree.
    throw new TreeleaseError(
      "resource_unsupported",
      "This workspace needs settings of its own, but the repository sets core.bare or core.worktree for all its worktrees.",
      {
        hint: "Move them to config.worktree and set extensions.worktreeConfig, as git help worktree describes, or use mode clone.",
      },
    );
  }
  await writeSharedConfig(job, [["extensions.worktreeConfig", "true"]]);
}

function writeSharedConfig(job: Job, settings: GitSetting[]): Promise<void> {
  const options = {
    signal: job.signal,
    timeoutMs: job.config.lockTimeoutMs,
    what: `the config of ${job.checkout.dir}`,
  };
  return withLock(job.services.lockPath("config", job.checkout.commonDir), options, () => setConfig(job.git, settings));
}
