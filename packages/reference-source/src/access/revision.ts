import { TreeleaseError } from "@treelease/resource-contract";

const DEFAULT_BRANCH = "HEAD";
const MAX_REVISION_LENGTH = 512;
/** What git forbids in a ref's name, and a leading dash. */
const NOT_A_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|^[-/]|[/.]$|^@?$/u;

/** `HEAD`, a ref's short or full name, or a commit's full id in lower case. */
export function parseRevision(rev: string = DEFAULT_BRANCH): string {
  const name = typeof rev === "string" ? rev.trim() : "";
  if (isObjectId(name.toLowerCase())) return name.toLowerCase();
  if (name.length <= MAX_REVISION_LENGTH && !NOT_A_REF.test(name)) return name;
  throw new TreeleaseError("resource_invalid", `${JSON.stringify(String(rev).slice(0, 80))} is not a revision.`, {
    hint: "Give a branch, a tag or a full commit id, or nothing for the default branch.",
  });
}

export function isObjectId(text: unknown): text is string {
  return typeof text === "string" && /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

/** The refs that a name can mean, in git's own order: a tag goes before a branch. */
export function refsNamedBy(rev: string): string[] {
  if (rev === DEFAULT_BRANCH || rev.startsWith("refs/")) return [rev];
  // Such as `heads/main` or `pull/12/head`.
  return [...(rev.includes("/") ? [`refs/${rev}`] : []), `refs/tags/${rev}`, `refs/heads/${rev}`];
}
