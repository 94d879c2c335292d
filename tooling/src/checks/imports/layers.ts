/** From the top down: the packages that each may import, besides `resource-contract`. */
const LAYERS: Record<string, readonly string[] | "all below"> = {
  cli: ["host", "agent-tools"],
  host: "all below",
  "agent-tools": ["reference-source", "managed-worktree"],
  executor: ["system"],
  "hygiene-review": ["system"],
  "managed-worktree": ["reference-source", "btrfs-pool", "git", "system"],
  "reference-source": ["btrfs-pool", "git", "system"],
  "git-provider": ["btrfs-pool", "git", "system"],
  "btrfs-pool": ["system"],
  git: ["system"],
  system: [],
  "resource-contract": [],
};

/** The folders of the packages that this one may import; `undefined` for one that has no place in the table. */
export function allowedImports(folder: string): readonly string[] | undefined {
  const folders = Object.keys(LAYERS);
  const allowed = LAYERS[folder];
  if (allowed === "all below") return folders.slice(folders.indexOf(folder) + 1);
  return allowed && folder !== "resource-contract" ? [...allowed, "resource-contract"] : allowed;
}
