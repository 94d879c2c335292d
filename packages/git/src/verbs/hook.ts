import { access, constants } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { GitConfig } from "./config.js";

/** The hook that git would run from this checkout, if there is one. */
export function findHook(
  name: string,
  { config, topLevel, commonDir }: { config: GitConfig; topLevel: string; commonDir: string },
): Promise<string | undefined> {
  const path = join(resolveConfigPath(config.get("core.hookspath") ?? join(commonDir, "hooks"), topLevel), name);
  return access(path, constants.X_OK).then(
    () => path,
    () => undefined,
  );
}

/** A path from git's config, as git reads it in a work tree. */
export function resolveConfigPath(value: string, topLevel: string): string {
  return resolve(topLevel, value.replace(/^~(?=\/|$)/, homedir));
}
