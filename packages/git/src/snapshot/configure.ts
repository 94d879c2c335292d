import { appendFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { allFinished } from "@treelease/system";
import type { Committer } from "./identity.js";

/**
 * Gives a new snapshot's repository what a sandboxed worker cannot add later: its remote, a committer, and the folders
 * that the sandbox mounts read-only. Written as text, as `git config` would cost a process for each key.
 */
export async function configureSnapshot(gitDir: string, origin: string, committer: Committer): Promise<void> {
  const config = [
    '[remote "origin"]',
    `\turl = ${quote(origin)}`,
    "\tfetch = +refs/heads/*:refs/remotes/origin/*",
    "[user]",
    `\tname = ${quote(committer.name)}`,
    `\temail = ${quote(committer.email)}`,
    "[core]",
    // The reflog is how a commit that HEAD has left is found again.
    "\tlogAllRefUpdates = true",
  ];
  await allFinished([
    appendFile(join(gitDir, "config"), `\n${config.join("\n")}\n`),
    mkdir(join(gitDir, "hooks"), { recursive: true }),
    mkdir(join(gitDir, "info"), { recursive: true }),
  ]);
}

function quote(value: string): string {
  return `"${value.replace(/[\\"]/g, "\\$&").replace(/\p{Cc}/gu, " ")}"`;
}
