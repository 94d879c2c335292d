import { MAX_ID_LENGTH, TreeleaseError } from "@treelease/resource-contract";
import type { Authority } from "../api.js";

/** A checked copy, with no other field. */
export function parseAuthority(authority: Authority): Authority {
  const { tenant, principal } = authority ?? {};
  for (const [name, value] of Object.entries({ tenant, principal })) {
    if (typeof value === "string" && value !== "" && value.length <= MAX_ID_LENGTH) continue;
    throw new TreeleaseError("resource_invalid", `The ${name} must be text of 1 to ${MAX_ID_LENGTH} characters.`, {
      hint: "Give the authority as { tenant, principal }.",
    });
  }
  return { tenant, principal };
}

export function isSameAuthority(first: Authority, second: Authority): boolean {
  return first.tenant === second.tenant && first.principal === second.principal;
}

/** One answer for what is missing, what is private and what was revoked: it depends on nothing that is cached. */
export function notAuthorized(url: string): TreeleaseError {
  const isPage = /^\w+:\/\/(?:[^/]+\/){3,}(?:tree|blob|commit|pull|releases)\//.test(url);
  const check = isPage ? "If this is a page's URL, give the repository's, and the revision apart." : "Check the URL.";
  return new TreeleaseError("resource_not_found", `${url} does not exist, or you are not authorized to read it.`, {
    hint: `${check} A private repository needs a grant (treelease grant add) whose credential can read it.`,
    reason: "not_authorized",
  });
}
