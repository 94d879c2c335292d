import { isValidRefName } from "@treelease/git";
import type { ResourceOwner } from "@treelease/resource-contract";
import { digestOf } from "@treelease/system";

const MAX_PART_LENGTH = 60;

export function branchFromTemplate(template: string, { scopeId, workId }: Omit<ResourceOwner, "executionId">): string {
  return template.replace(/\{(work|scope)\}/g, (_match, name) => toRefPart(name === "work" ? workId : scopeId));
}

export function isValidBranchTemplate(template: string): boolean {
  const sample = branchFromTemplate(template, { scopeId: "s", workId: "w" });
  return isValidRefName(sample) && !/[{}]/.test(sample);
}

/** An id that had to change gets a digest of itself, so that no two ids share a branch. */
function toRefPart(id: string): string {
  const part = id
    .replace(/[^\w.-]+|\.{2,}/g, "-")
    .slice(0, MAX_PART_LENGTH)
    .replace(/^[-.]+|(\.lock|[-.])+$/g, "");
  return part === id ? part : [part, digestOf(id, 8)].filter(Boolean).join("-");
}
