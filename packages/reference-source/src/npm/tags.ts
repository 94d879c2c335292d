import { buffer } from "node:stream/consumers";
import { isTreeleaseError } from "@treelease/resource-contract";
import type { HttpClient } from "isomorphic-git";
import type { RepositoryUrl } from "../access/url.js";
import type { Context } from "../context.js";
import { unreachable } from "../network/session.js";
import { USER_AGENT } from "../remote/remote.js";
import type { PackageSpec } from "./spec.js";

const MAX_TAGS_BYTES = 16 * 2 ** 20;

/** The names that release tools give a version's tag, those that name the package first. */
export function tagNamesFor({ name, version }: PackageSpec, directory: string | undefined): string[] {
  const stems = [name, name.replace(/^@/, ""), name.replace(/^@/, "").replace("/", "-"), name.split("/").at(-1)];
  if (directory) stems.push(directory, directory.split("/").at(-1));
  const prefixes = stems.flatMap((stem) => ["@", "-", "/", "_"].map((joint) => stem + joint));
  return [
    ...new Set(
      [...prefixes, "", "release-", "release/"].flatMap((prefix) => [`${prefix}v${version}`, prefix + version]),
    ),
  ];
}

/** Every tag's commit, as anybody can see them. Undefined for a repository that cannot be listed anonymously. */
export async function listPublicTags(
  context: Context,
  { remote }: RepositoryUrl,
  signal: AbortSignal | undefined,
): Promise<Map<string, string> | undefined> {
  const { listServerRefs } = await import("isomorphic-git");
  return context.withHttp({ signal }, async (session) => {
    let base = remote;
    const http: HttpClient = {
      async request({ url, method, headers, body }) {
        const response = await session.send({
          url: new URL(url.replace(remote, () => base)),
          headers: { ...headers, "user-agent": USER_AGENT },
          body: body && (await buffer(body)).toString(),
          limits: { bytes: MAX_TAGS_BYTES },
        });
        const { status, contentType } = response;
        if (status >= 500 || status === 429) throw unreachable(response.url, `it answered ${status}`);
        if (!body) base = new URL("..", response.url).href.replace(/\/$/, "");
        // Read whole, as the library takes a broken stream for one that has ended.
        const content = await buffer(response.body);
        const answer = { statusCode: status, statusMessage: "", headers: { "content-type": contentType } };
        return {
          url,
          method,
          ...answer,
          body: (async function* () {
            yield content;
          })(),
        };
      },
    };
    try {
      const refs = await listServerRefs({ http, url: remote, prefix: "refs/tags/", peelTags: true });
      return new Map(refs.map(({ ref, oid, peeled }) => [ref.slice("refs/tags/".length), peeled ?? oid]));
    } catch (error) {
      if (isTreeleaseError(error)) throw error;
      return undefined;
    }
  });
}
