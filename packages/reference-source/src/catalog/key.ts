import { digestOf } from "@treelease/system";
import type { RepositoryUrl } from "../access/url.js";
import type { Authority, SourceRef } from "../api.js";

/** A repository within one sharing domain. */
export interface RepositoryKey extends RepositoryUrl {
  repositoryId: string;
  /** Whose private domain it is in. Undefined for the public one. */
  owner?: Authority | undefined;
}

/** A source: one revision of a repository within one sharing domain. */
export interface SourceKey extends RepositoryKey {
  id: string;
  rev: string;
}

export function repositoryKey({ url, remote, origin }: RepositoryUrl, owner: Authority | undefined): RepositoryKey {
  return { url, remote, origin, owner, repositoryId: digestOf([url, owner?.tenant, owner?.principal]) };
}

export function sourceKey(repository: RepositoryUrl, rev: string, owner: Authority | undefined): SourceKey {
  const key = repositoryKey(repository, owner);
  return { ...key, rev, id: `${key.repositoryId}-${digestOf(rev, 24)}` };
}

export function isSourceId(id: unknown): id is string {
  return typeof id === "string" && /^[0-9a-f]{32}-[0-9a-f]{24}$/.test(id);
}

export function refOf({ id, url, owner }: SourceKey): SourceRef {
  return { id, url, visibility: owner ? "private" : "public" };
}
