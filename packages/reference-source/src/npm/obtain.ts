import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { digestOf, RecordStore, unlessDamaged } from "@treelease/system";
import { parseRepositoryUrl } from "../access/url.js";
import { obtain } from "../acquisition/obtain.js";
import { tell } from "../acquisition/operations.js";
import type { SourceRequest } from "../api.js";
import type { Context } from "../context.js";
import type { Located } from "../get.js";
import { withFields } from "../shape.js";
import { fetchRelease, registryFor } from "./registry.js";
import { isExactVersion, parsePackageSpec } from "./spec.js";

/** A published version never changes, so this is kept. It grants nothing: the source is authorized at each use. */
interface Resolution {
  remote: string;
  commit: string;
  directory: string;
}

const parse = withFields<Resolution>({ remote: "string", commit: "string", directory: "string" });

export async function obtainPackage(context: Context, request: SourceRequest): Promise<Located> {
  if (request.rev !== undefined) {
    throw new TreeleaseError("resource_invalid", "An npm package takes a version, not a revision.", {
      hint: "Write npm:NAME@VERSION, or give the repository's URL with the revision.",
    });
  }
  const { projectDir = "." } = request;
  const spec = await parsePackageSpec(request.url, projectDir);
  const registry = await registryFor(context.settings, spec.name, projectDir);
  async function askRegistry() {
    tell(request, { phase: "resolving" });
    return context.operations.join(digestOf([registry, spec]), { signal: request.signal }, ({ signal }) =>
      fetchRelease(context, registry, spec, signal),
    );
  }

  const tagged = isExactVersion(spec.version) ? undefined : await askRegistry();
  const { name, version } = tagged ?? spec;
  const resolutions = new RecordStore({ dir: join(context.settings.dir, "packages"), formatVersion: 1, parse });
  const id = digestOf([registry.url, name, version]);
  const known = await unlessDamaged(resolutions.read(id));
  if (known) {
    const source = await obtain(context, request, parseRepositoryUrl(known.remote), known.commit);
    return { ...source, package: { name, version, directory: known.directory } };
  }

  const { identifyRelease } = await import("./identify.js");
  const { repository, directory, source } = await identifyRelease(context, request, tagged ?? (await askRegistry()));
  const resolution = { remote: repository.remote, commit: source.record.commit, directory };
  // Without this record the next request only asks again.
  await resolutions.write(id, resolution, { durable: false }).catch(() => {});
  return { ...source, package: { name, version, directory } };
}
