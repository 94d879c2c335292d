import { TreeleaseError } from "@treelease/resource-contract";
import type { Authority, AuthorizeRequest } from "../api.js";
import { isSourceId, repositoryKey } from "../catalog/key.js";
import type { Context } from "../context.js";
import { notAuthorized, parseAuthority } from "./authority.js";
import { assertGranted, contactRemote, hasReason } from "./contact.js";
import { parseRepositoryUrl } from "./url.js";

/**
 * Checks access to the repository that a source came from. The revision is not asked for again: a branch that is
 * deleted upstream must not lock anybody out of the work that they began on it.
 */
export async function authorize(context: Context, request: AuthorizeRequest): Promise<void> {
  const { source, offline, signal } = request;
  const authority = parseAuthority(request.authority);
  const repository = parseRepositoryUrl(source?.url);
  assertSourceId(source.id);
  const credentials = await context.grants.credentialsFor(authority, repository.url);
  const [shared, own] = [repositoryKey(repository, undefined), repositoryKey(repository, authority)];
  // The id holds the domain, so a reference that lies about its visibility or its URL matches neither.
  const isPublic = source.id.startsWith(shared.repositoryId);
  if (!isPublic && !(source.id.startsWith(own.repositoryId) && credentials.length > 0)) {
    throw notAuthorized(repository.url);
  }
  await assertPermitted(context, authority, repository.url);
  if (offline) return;

  // What was public and has turned private stays open to those who are granted it.
  const keys = [...(isPublic ? [shared] : []), ...(credentials.length > 0 ? [own] : [])];
  const record = await context.catalog.read(source.id);
  for (const subject of record ? [record, ...keys] : keys) {
    if (context.validations.isCurrent(await context.validations.read(subject, credentials))) return;
  }
  for (const domain of keys) {
    const key = { ...domain, remote: record?.remote ?? domain.remote };
    try {
      const { credential } = await context.operations.join(key.repositoryId, { signal }, (running) =>
        contactRemote(context, { key, signal: running.signal }, async ({ remote, validated }) => {
          await remote.discover();
          const validation = validated();
          await context.validations.write(key, validation);
          return validation;
        }),
      );
      return await assertGranted(context, key, credential);
    } catch (error) {
      if (domain === keys.at(-1) || !hasReason(error, "not_authorized", "remote_unavailable")) throw error;
    }
  }
}

export async function assertPermitted({ settings }: Context, authority: Authority, url: string): Promise<void> {
  if (settings.permits && (await settings.permits({ authority, url })) !== true) throw notAuthorized(url);
}

export function assertSourceId(id: unknown): void {
  if (isSourceId(id)) return;
  throw new TreeleaseError("resource_invalid", `${JSON.stringify(String(id).slice(0, 80))} is not a source's id.`, {
    hint: "Use the id exactly as it was given.",
  });
}
