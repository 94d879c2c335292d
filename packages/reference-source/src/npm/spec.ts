import { readFile, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";

export interface PackageSpec {
  name: string;
  /** An exact version, or a dist-tag. */
  version: string;
}

const NAME = /^(?:@\w[\w.~-]*\/)?\w[\w.~-]*$/;
const VERSION = /^\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;
const DIST_TAG = /^(?!v?\d|x$)[a-z][\w.-]*$/i;
const MAX_SPEC_LENGTH = 500;

/** Reads `npm:name@version`. Without a version, it is the one installed in the project. */
export async function parsePackageSpec(text: string, projectDir: string): Promise<PackageSpec> {
  const [, name = "", given] = /^npm:(@?[^@]*)(?:@(.*))?$/.exec(text.trim()) ?? [];
  const version = given?.replace(/^[v=](?=\d)/, "");
  if (text.length > MAX_SPEC_LENGTH || !NAME.test(name)) throw invalidSpec("That is not an npm package's name.");
  if (version === undefined) return installedIn(resolve(projectDir), name);
  if (isExactVersion(version) || DIST_TAG.test(version)) return { name, version };
  throw invalidSpec(`${JSON.stringify(version)} is neither one exact version nor a dist-tag.`);
}

export function isExactVersion(version: unknown): version is string {
  return typeof version === "string" && VERSION.test(version);
}

export function* foldersUpFrom(dir: string): Generator<string> {
  for (let folder = dir; ; folder = dirname(folder)) {
    yield folder;
    if (folder === dirname(folder)) return;
  }
}

/** A JSON object's fields; none if the bytes are anything else. */
export function fieldsOf(bytes: Uint8Array): Record<string, unknown> {
  try {
    return { ...JSON.parse(new TextDecoder().decode(bytes)) };
  } catch {
    return {};
  }
}

async function installedIn(projectDir: string, name: string): Promise<PackageSpec> {
  const hint = `Install it first, or name a version: npm:${name}@1.2.3 or npm:${name}@latest.`;
  for (const folder of foldersUpFrom(projectDir)) {
    const path = await unlessMissing(realpath(join(folder, "node_modules", name, "package.json")));
    if (path === undefined) continue;
    if (!path.includes("/node_modules/")) {
      // The registry's package of that name could be anybody's.
      throw new TreeleaseError("resource_invalid", `${name} is a link to local source, in ${dirname(path)}.`, {
        hint: "Read it there, or name a published version.",
      });
    }
    // Under an alias, the package has another name than its folder.
    const { name: trueName = name, version } = fieldsOf(await readFile(path));
    if (typeof trueName === "string" && NAME.test(trueName) && isExactVersion(version))
      return { name: trueName, version };
    throw new TreeleaseError("resource_invalid", `${path} gives no name and version.`, { hint });
  }
  throw new TreeleaseError("resource_not_found", `${name} is not installed in ${projectDir}.`, { hint });
}

function invalidSpec(message: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, {
    hint: "Write npm:NAME, npm:NAME@1.2.3 or npm:NAME@latest.",
  });
}
