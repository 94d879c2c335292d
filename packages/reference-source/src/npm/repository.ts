import { posix } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { parseRepositoryUrl, type RepositoryUrl } from "../access/url.js";
import type { Release } from "./registry.js";

const FORGES: Record<string, string> = { github: "github.com", gitlab: "gitlab.com", bitbucket: "bitbucket.org" };

/** Where a release says that its source is, in any of the spellings that package.json allows. */
export function repositoryOf(
  release: Release,
  allowOrigins: ReadonlySet<string>,
): { repository: RepositoryUrl; directory: string | undefined } {
  const field: { url?: unknown; directory?: unknown } = Object(release.repository);
  const text = typeof release.repository === "string" ? release.repository : field.url;
  if (typeof text !== "string" || text.trim() === "") throw unresolved(release, "it names no repository");
  const spelled = text
    .trim()
    .replace(/#.*/s, "")
    .replace(
      /^(?:(github|gitlab|bitbucket):)?([\w-]+\/[\w.-]+)$/,
      (_, forge = "github", path) => `https://${FORGES[forge]}/${path}`,
    )
    .replace(/^(?:git\+)?(https?:\/\/)(?:[^@/]*@)?/, "$1");
  // A link to the package's folder, as a browser shows it.
  const [, top = spelled, linked] =
    /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)(?:\/-)?\/tree\/[^/]+\/?(.*)$/.exec(spelled) ?? [];
  let repository = parseRepositoryUrl(top);
  // Old packages name their forge by http.
  if (!allowOrigins.has(repository.origin) && /^http:\/\/[^:/]+\//.test(top)) {
    repository = parseRepositoryUrl(top.replace("http:", "https:"));
  }
  const declared = typeof field.directory === "string" ? field.directory : linked;
  const directory = declared && posix.normalize(declared.replaceAll("\\", "/")).replace(/^\/|\/$|^\.\/?$/g, "");
  if (directory && (/^\.\.(\/|$)/.test(directory) || /\p{Cc}/u.test(directory))) {
    throw unresolved(release, "the folder that it names is outside its repository");
  }
  return { repository, directory: directory || undefined };
}

export function unresolved({ name, version }: Release, why: string): TreeleaseError {
  return new TreeleaseError("resource_not_found", `The source of ${name}@${version} cannot be identified: ${why}.`, {
    hint: "Ask for its repository's URL with a revision of your choice, or read the installed files.",
    reason: "package_unresolved",
  });
}
