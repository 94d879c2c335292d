import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { TreeleaseError } from "@treelease/resource-contract";
import { pathExists, unlessMissing } from "@treelease/system";
import type { Context } from "../context.js";
import { isWebUrl, type Settings } from "../settings.js";
import { fieldsOf, foldersUpFrom, isExactVersion, type PackageSpec } from "./spec.js";

export interface Registry {
  /** Ends in a slash. */
  url: string;
  /** Whether the operator chose it. An agent can write a project's `.npmrc`, so that one passes the guard. */
  isTrusted: boolean;
}

export interface Release extends PackageSpec {
  repository?: unknown;
  gitHead?: unknown;
}

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";

/** The registry that npm would ask for a package. No token is read. */
export async function registryFor({ npmRegistry, env }: Settings, name: string, projectDir: string): Promise<Registry> {
  if (npmRegistry) return registryAt(npmRegistry, true);
  const [project, user] = await Promise.all([findProject(resolve(projectDir)).then(readNpmrc), readNpmrc(env.HOME)]);
  const scoped = `${name.split("/")[0]}:registry`;
  const choices = [
    [project.get(scoped), project.get(scoped) === user.get(scoped)],
    [user.get(scoped), true],
    [env.npm_config_registry || env.NPM_CONFIG_REGISTRY, true],
    [project.get("registry"), project.get("registry") === user.get("registry")],
    [user.get("registry"), true],
  ] as const;
  const [url = DEFAULT_REGISTRY, isTrusted = true] = choices.find(([choice]) => choice) ?? [];
  return registryAt(url, isTrusted);
}

export async function fetchRelease(
  context: Context,
  registry: Registry,
  { name, version }: PackageSpec,
  signal: AbortSignal | undefined,
): Promise<Release> {
  const { unreachable } = await import("../network/session.js");
  const trustedOrigin = registry.isTrusted ? new URL(registry.url).origin : undefined;
  const manifest = await context.withHttp({ signal, trustedOrigin }, async (http) => {
    async function ask(path: string): Promise<Record<string, unknown> | undefined> {
      const url = new URL(path, registry.url);
      const { status, body } = await http.send({
        url,
        headers: { accept: "application/json" },
      });
      const fields = fieldsOf(await buffer(body));
      if (status === 200 || [400, 404, 405].includes(status)) return status === 200 ? fields : undefined;
      throw unreachable(url, `it answered ${status}`);
    }
    const escaped = name.replace("/", "%2f");
    const one = await ask(`${escaped}/${encodeURIComponent(version)}`);
    if (one?.version) return one;
    // Some registries serve only the list of all versions.
    const all = await ask(escaped);
    return Object(all?.versions)[Object(all?.["dist-tags"])[version] ?? version] as Record<string, unknown> | undefined;
  });
  const found = manifest?.version;
  if (isExactVersion(found) && (found === version || !isExactVersion(version)))
    return { ...manifest, name, version: found };
  throw new TreeleaseError("resource_not_found", `The registry has no ${name}@${version}.`, {
    hint: `Check the name and the version: npm view ${name} versions.`,
  });
}

function registryAt(text: string, isTrusted: boolean): Registry {
  if (!isWebUrl(text)) {
    throw new TreeleaseError("resource_invalid", "The configured npm registry is not an http or https URL.", {
      hint: "Correct npm_config_registry or .npmrc, or set reference.npmRegistry.",
    });
  }
  const { origin, pathname } = new URL(text);
  return { url: origin + pathname.replace(/\/*$/, "/"), isTrusted };
}

async function findProject(dir: string): Promise<string | undefined> {
  for (const folder of foldersUpFrom(dir)) if (await pathExists(join(folder, ".npmrc"))) return folder;
  return undefined;
}

async function readNpmrc(dir: string | undefined): Promise<Map<string | undefined, string | undefined>> {
  const bytes = dir ? await unlessMissing(readFile(join(dir, ".npmrc"))) : undefined;
  const lines = new TextDecoder()
    .decode(bytes)
    .matchAll(/^[ \t]*((?:@[\w.~-]+:)?registry)[ \t]*=[ \t"']*([^\s"';]+)/gm);
  return new Map([...lines].map(([, key, value]) => [key, value]));
}
