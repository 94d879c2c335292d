import { join } from "node:path";
import type { WorkTree } from "@treelease/git";
import { randomId } from "@treelease/system";

/** A worktree is the subvolume `<pool>/worktrees/<id>`. No id, and so no path, is ever used twice. */
export const AREA = "worktrees";
export const TREE = "tree";
/** All that a new subvolume holds. */
export const ROOT_ENTRIES: readonly string[] = [TREE, "source.json"];

export function newWorktreeId(): string {
  return `wt-${randomId(20)}`;
}

export function isWorktreeId(id: unknown): id is string {
  return typeof id === "string" && /^wt-[0-9a-f]{20}$/.test(id);
}

/** Its worker controls its config and hooks, so it is a `clone`: git on the host trusts nothing in it. */
export function workTreeOf(root: string): WorkTree {
  const gitDir = join(root, TREE, ".git");
  return { kind: "clone", dir: join(root, TREE), gitDir, commonDir: gitDir };
}
