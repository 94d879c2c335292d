import { TreeleaseError } from "@treelease/resource-contract";

const SHORTEST_PREFIX = 4;
const LISTED_MATCHES = 5;

/** The id that is `prefix`, or the only one that starts with it. */
export function byPrefix(what: string, prefix: string, ids: readonly string[]): string | undefined {
  if (ids.includes(prefix)) return prefix;
  // An unset shell variable or a slip of the finger would name whatever happens to match.
  if (typeof prefix !== "string" || prefix.length < SHORTEST_PREFIX) {
    throw new TreeleaseError("resource_invalid", `${quote(prefix)} is too short to name a ${what}.`, {
      hint: `Give its id, or at least the first ${SHORTEST_PREFIX} characters.`,
    });
  }
  const matches = ids.filter((id) => id.startsWith(prefix));
  if (matches.length <= 1) return matches[0];
  const listed = matches.slice(0, LISTED_MATCHES).join(", ") + (matches.length > LISTED_MATCHES ? ", ..." : "");
  throw new TreeleaseError("resource_invalid", `${quote(prefix)} could be more than one ${what}: ${listed}.`, {
    hint: "Give more of the id.",
    reason: "ambiguous",
  });
}

export function notFound(what: string, id: string, listing: string): TreeleaseError {
  return new TreeleaseError("resource_not_found", `There is no ${what} ${quote(id)}.`, {
    hint: `See what there is with ${listing}.`,
  });
}

function quote(text: string): string {
  return JSON.stringify(String(text).slice(0, 200));
}
