import { TreeleaseError } from "@treelease/resource-contract";
import type { Authority, Reviewer } from "./source.js";

/** A missing authority is refused: it must never pass for the operator. */
export function checkReviewer(reviewer: Reviewer | undefined): Reviewer {
  if (reviewer === "operator") return reviewer;
  const { tenant, principal } = reviewer ?? {};
  if (typeof tenant === "string" && tenant && typeof principal === "string" && principal) return { tenant, principal };
  throw new TreeleaseError("resource_invalid", "The request does not say whom it acts for.", {
    hint: 'Pass authority: { tenant, principal }, or authority: "operator".',
  });
}

export function mayRead(reviewer: Reviewer, owner: Authority | undefined): boolean {
  return reviewer === "operator" || (reviewer.tenant === owner?.tenant && reviewer.principal === owner.principal);
}
