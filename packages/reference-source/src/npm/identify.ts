import { join } from "node:path";
import { findPackagesInStore, type PackageFolder } from "@treelease/git";
import { pathExists } from "@treelease/system";
import { assertPermitted } from "../access/authorize.js";
import { contactRemote, hasReason } from "../access/contact.js";
import { isObjectId } from "../access/revision.js";
import type { RepositoryUrl } from "../access/url.js";
import { type Asker, type Obtained, obtain } from "../acquisition/obtain.js";
import { repositoryKey } from "../catalog/key.js";
import type { Context } from "../context.js";
import { currentIn, partsOf } from "../storage/layout.js";
import type { Release } from "./registry.js";
import { repositoryOf, unresolved } from "./repository.js";
import { listPublicTags, tagNamesFor } from "./tags.js";

export interface Identified {
  repository: RepositoryUrl;
  directory: string;
  source: Obtained;
}

const MAX_TAGS_TRIED = 3;
/** What a project keeps in git when its release tool sets the version. */
const PLACEHOLDER_VERSION = /^0\.0\.0($|-)/;

/** Finds the commit that a version was published from: the registry's word first, then tags. Never a branch. */
export async function identifyRelease(context: Context, asker: Asker, release: Release): Promise<Identified> {
  const { repository, directory: declared } = repositoryOf(release, context.settings.allowOrigins);
  let why = `the registry records no commit, and ${repository.url} has no tag for it`;

  async function examine(commit: string, isCorroborated: boolean): Promise<Identified | undefined> {
    const source = await obtain(context, asker, repository, commit).catch((error: unknown) => {
      if (!hasReason(error, "no_such_revision")) throw error;
      why = `${repository.url} has neither the commit ${commit} nor a tag for it`;
    });
    if (!source) return undefined;
    let found: Identified | undefined;
    try {
      const folder = await findFolder(source, release, declared, asker.signal);
      const { version = "0.0.0" } = folder ?? {};
      if (folder && (version === release.version || PLACEHOLDER_VERSION.test(version) || isCorroborated)) {
        found = { repository, directory: folder.directory, source };
      }
      why = `the commit ${commit} of ${repository.url} holds ${folder ? `version ${version}` : "no such package"}`;
      return found;
    } finally {
      if (!found) await source.release();
    }
  }

  const gitHead = isObjectId(release.gitHead) ? release.gitHead : undefined;
  const recorded = gitHead && (await examine(gitHead, false));
  if (recorded) return recorded;
  for (const commit of (await taggedCommits(context, asker, repository, tagNamesFor(release, declared))).slice(
    0,
    MAX_TAGS_TRIED,
  )) {
    const tagged = await examine(commit, commit === gitHead);
    if (tagged) return tagged;
  }
  throw unresolved(release, why);
}

async function taggedCommits(
  context: Context,
  asker: Asker,
  repository: RepositoryUrl,
  names: string[],
): Promise<string[]> {
  const { authority, signal } = asker;
  await assertPermitted(context, authority, repository.url);
  const tags = await listPublicTags(context, repository, signal);
  if (tags) return [...new Set(names.map((name) => tags.get(name)).filter(isObjectId))];
  return contactRemote(context, { key: repositoryKey(repository, authority), signal }, async ({ remote }) => {
    const tips = await remote.findRefs(names.map((name) => `refs/tags/${name}`));
    return [...new Set(tips.map(({ commit }) => commit))];
  });
}

async function findFolder(
  { record }: Obtained,
  { name, version }: Release,
  declared: string | undefined,
  signal: AbortSignal | undefined,
): Promise<PackageFolder | undefined> {
  const parts = partsOf(currentIn(record.folder));
  const folders = await findPackagesInStore({ ...parts, limitBytes: 0, signal }, record.commit);
  const directory = declared ?? "";
  const expected = folders.find((folder) => folder.directory === directory);
  const named = folders
    .filter((folder) => folder.names.includes(name) && !/(^|\/)node_modules\//.test(folder.directory))
    .sort(
      (first, second) =>
        Number(second === expected) - Number(first === expected) || first.directory.length - second.directory.length,
    );
  const match = named.find((folder) => folder.version === version) ?? named[0];
  if (match) return match;
  // A package may get its name, or its whole package.json, only when it is built.
  if (expected) return expected.version === version ? expected : undefined;
  const isPlausible = declared ? await pathExists(join(parts.treeDir, declared)) : folders.length === 0;
  return isPlausible ? { directory, names: [], version: undefined } : undefined;
}
