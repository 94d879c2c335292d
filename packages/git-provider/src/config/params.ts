import { isValidRefName } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import type { GitParams } from "../api.js";
import { belongsToWork, isMode, MODES, type Mode } from "./modes.js";
import { isSparseFolder, MAX_LIST_LENGTH, normalizeRelativePath } from "./paths.js";

export function checkMode(mode: string): Mode {
  if (isMode(mode)) return mode;
  throw new TreeleaseError("resource_unsupported", `The git provider has no mode ${JSON.stringify(mode)}.`, {
    hint: `Use one of ${MODES.join(", ")}.`,
  });
}

/** Checks a request's params against its mode. One that would have no effect is refused, not ignored. */
export function checkParams(params: Record<string, unknown> | undefined, mode: Mode): GitParams {
  const { branch, base, fetch, sparse, ...rest } = params ?? {};
  const unknown = Object.keys(rest).find((name) => rest[name] !== undefined);
  if (unknown !== undefined) {
    throw invalid(`The git provider takes no param ${JSON.stringify(unknown)}.`, "Use branch, base, fetch or sparse.");
  }
  if (branch !== undefined && (typeof branch !== "string" || !isValidRefName(branch) || branch.startsWith("refs/"))) {
    throw invalid(
      `${show(branch)} is not a valid branch name.`,
      "Use a name such as fix/login: no spaces, no .., none of ~^:?*[\\, and no leading dash or refs/.",
    );
  }
  if (base !== undefined && (typeof base !== "string" || !isRevision(base))) {
    throw invalid(
      `${show(base)} is not a valid base.`,
      "Name a branch, a tag, a commit, or a full ref such as refs/pull/7/head.",
    );
  }
  if (fetch !== undefined && fetch !== "always" && fetch !== "try" && fetch !== "never") {
    throw invalid(`${show(fetch)} is not a way to fetch.`, 'Use "always", "try" or "never".');
  }
  if (sparse !== undefined && !isFolderList(sparse)) {
    throw invalid(
      "sparse is not a list of folders.",
      `Give up to ${MAX_LIST_LENGTH} relative paths inside the checkout, without .. or .git.`,
    );
  }
  if (branch !== undefined && !belongsToWork(mode)) {
    throw invalid(
      `A ${mode} workspace has no branch of its own.`,
      "Use mode work or clone, or give the branch as base.",
    );
  }
  if (mode === "shared" && (base !== undefined || sparse !== undefined)) {
    throw invalid(
      "A shared workspace is the checkout itself, so it takes no base or sparse.",
      "Use mode fresh, work or clone.",
    );
  }
  return { branch, base, fetch, sparse: sparse?.map(normalizeRelativePath) };
}

/** A name or `HEAD`, perhaps with steps to an ancestor. */
function isRevision(text: string): boolean {
  const name = text.split(/[~^]/, 1)[0] ?? "";
  return (name === "HEAD" || isValidRefName(name)) && /^[~^\d]{0,64}$/.test(text.slice(name.length));
}

function isFolderList(value: unknown): value is string[] {
  return (
    Array.isArray(value) &&
    value.length <= MAX_LIST_LENGTH &&
    value.every((path) => typeof path === "string" && isSparseFolder(path))
  );
}

function show(value: unknown): string {
  return JSON.stringify(String(value).slice(0, 100));
}

function invalid(message: string, hint: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, { hint });
}
