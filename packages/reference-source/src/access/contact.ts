import { isTreeleaseError, TreeleaseError } from "@treelease/resource-contract";
import type { RepositoryKey } from "../catalog/key.js";
import type { Context } from "../context.js";
import type { Login, Remote } from "../remote/remote.js";
import { withdraw } from "../views/mirrors.js";
import { notAuthorized } from "./authority.js";
import type { Validation } from "./validations.js";

export interface Contact {
  remote: Remote;
  /** The record of a check that has just passed. */
  validated(): Validation;
  /** Throws if the grant that it runs under has been revoked since. */
  assertGranted(): Promise<void>;
}

/**
 * Talks to a repository as its domain: anonymously for the public one, else with each credential that its owner is
 * granted now. A refusal ends every validation of that repository in that domain.
 */
export async function contactRemote<T>(
  context: Context,
  { key, signal }: { key: RepositoryKey; signal: AbortSignal | undefined },
  use: (contact: Contact) => Promise<T>,
): Promise<T> {
  const { Remote } = await import("../remote/remote.js");
  for (const credential of key.owner ? await credentialsOf(context, key) : [undefined]) {
    try {
      return await context.withHttp({ signal }, (http) =>
        use({
          remote: new Remote(http, key, loginOf(context, credential)),
          validated: () => ({ checkedAtMs: context.settings.now(), credential, address: http.addressOf(key.origin) }),
          assertGranted: () => assertGranted(context, key, credential),
        }),
      );
    } catch (error) {
      if (!hasReason(error, "not_authorized")) throw error;
    }
  }
  await context.validations.removeAll(key);
  // The refusal must read the same whatever is cached. If this fails, `reconcile` does it.
  await withdraw(context, ({ repositoryId }) => repositoryId === key.repositoryId).catch(() => {});
  throw notAuthorized(key.url);
}

export async function credentialsOf({ grants }: Context, { owner, url }: RepositoryKey): Promise<string[]> {
  return owner ? grants.credentialsFor(owner, url) : [];
}

export async function assertGranted(context: Context, key: RepositoryKey, credential = ""): Promise<void> {
  if (key.owner && !(await credentialsOf(context, key)).includes(credential)) throw notAuthorized(key.url);
}

export function hasReason(error: unknown, ...reasons: string[]): boolean {
  return isTreeleaseError(error) && reasons.includes(error.reason ?? "");
}

function loginOf({ settings }: Context, name: string | undefined): Login | undefined {
  const credential = name === undefined ? undefined : settings.credentials.get(name);
  if (!credential) return undefined;
  // A token that was read from a file often brings its line ending.
  const password = settings.env[credential.passwordEnv]?.replace(/^\uFEFF|[\r\n]+$/g, "");
  if (password) return { username: credential.username, password };
  throw new TreeleaseError(
    "resource_invalid",
    `The credential ${name} needs ${credential.passwordEnv}, which is not set.`,
    {
      hint: `Set ${credential.passwordEnv} in the host's environment.`,
    },
  );
}
