import type { GitSetting } from "@treelease/git";
import type { Facts } from "../checkout/facts.js";

export interface Sparseness {
  /** The text of `info/sparse-checkout`; absent for a full checkout. */
  patterns: string | undefined;
  settings: GitSetting[];
}

/** No folders at all means as the checkout is, which is what `git worktree add` does; an empty list means everything. */
export function sparsenessOf(facts: Facts, folders: readonly string[] | undefined): Sparseness {
  const patterns =
    folders === undefined ? facts.sparsePatterns : folders.length > 0 ? conePatterns(folders) : undefined;
  const isCone = folders !== undefined || facts.config.isOn("core.sparsecheckoutcone");
  const settings: GitSetting[] = [["core.sparseCheckout", String(patterns !== undefined)]];
  if (patterns !== undefined) settings.push(["core.sparseCheckoutCone", String(isCone)]);
  return { patterns, settings };
}

/** Git's cone patterns: each folder whole, and the files, but not the other folders, of those above it. */
function conePatterns(folders: readonly string[]): string {
  const above = (folder: string): string[] => [...folder.matchAll(/\//g)].map(({ index }) => folder.slice(0, index));
  const wanted = new Set(folders);
  const whole = [...wanted].filter((folder) => !above(folder).some((parent) => wanted.has(parent))).sort();
  const parents = [...new Set(whole.flatMap(above))].sort();
  const literal = (folder: string): string => folder.replace(/[*?[\\]/g, "\\$&");
  return [
    "/*\n!/*/\n",
    ...parents.map((parent) => `/${literal(parent)}/\n!/${literal(parent)}/*/\n`),
    ...whole.map((folder) => `/${literal(folder)}/\n`),
  ].join("");
}
