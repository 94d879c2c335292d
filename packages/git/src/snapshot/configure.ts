import { appendFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { allFinished } from "@treelease/system";
import type { GitSetting } from "../runner.js";
import { formatConfig } from "../verbs/config.js";
import type { Committer } from "./identity.js";

/**
 * Gives a new snapshot's repository what a sandboxed worker cannot add later: its remote, a committer, and the folders
 * that the sandbox mounts read-only. Written as text, as `git config` would cost a process for each key.
 */
export async function configureSnapshot(gitDir: string, origin: string, committer: Committer): Promise<void> {
  const settings: GitSetting[] = [
    ["remote.origin.url", origin],
    ["remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"],
    ["user.name", committer.name],
    ["user.email", committer.email],
    // Reflogs show the commits that HEAD has left, and which tags were fetched.
    ["core.logAllRefUpdates", "always"],
  ];
  const config = formatConfig(settings.map(([key, value]) => [key, value.replace(/\p{Cc}/gu, " ")]));
  await allFinished([
    appendFile(join(gitDir, "config"), `\n${config}`),
    mkdir(join(gitDir, "hooks"), { recursive: true }),
    mkdir(join(gitDir, "info"), { recursive: true }),
  ]);
}
